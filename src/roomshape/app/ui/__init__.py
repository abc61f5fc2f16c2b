"""The page. `*_shapes` turn a room into drawings; the other modules are NiceGUI elements and their wiring."""
