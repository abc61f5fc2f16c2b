"""From a capture to a room: run the network, fit walls, find openings, doors and windows, set the scale."""
