"""Straight walls from row distributions.

Lengths here are in camera heights, so the floor lies 1 below the camera and the ceiling `ratio` above.
Walls are listed by growing azimuth, which is clockwise from above.
"""
