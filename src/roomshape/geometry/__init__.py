"""Rays, boundaries, polygons and visibility.

Everything is in the plan frame: x right, y forward, z up. Azimuth grows to the right from +y, which
is clockwise from above. Elevation grows upwards from the horizon.
"""
