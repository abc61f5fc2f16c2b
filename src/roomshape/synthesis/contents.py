"""What each kind of room holds, and how large those things are."""

# Ranges of width, depth and height in metres.
SIZES = {
    "bed": ((1.4, 2.15), (1.95, 2.3), (0.7, 0.7)), "single": ((0.9, 1.4), (1.9, 2.1), (0.7, 0.7)),
    "sofa": ((1.5, 2.9), (0.8, 1.05), (0.72, 1.0)), "armchair": ((0.7, 1.05), (0.7, 0.95), (0.75, 1.05)),
    "wardrobe": ((0.8, 2.6), (0.45, 0.65), (1.75, 2.4)), "shelves": ((0.6, 2.2), (0.28, 0.42), (0.9, 2.3)),
    "dresser": ((0.7, 1.9), (0.4, 0.55), (0.65, 1.15)), "media": ((0.8, 2.2), (0.4, 0.55), (0.4, 0.85)),
    "desk": ((0.9, 1.9), (0.45, 0.7), (0.72, 0.8)), "nightstand": ((0.38, 0.6), (0.36, 0.5), (0.45, 0.7)),
    "dining": ((1.0, 2.0), (0.8, 1.1), (0.73, 0.78)), "coffee": ((0.6, 1.3), (0.5, 0.8), (0.35, 0.5)),
    "counter": ((1.5, 4.2), (0.6, 0.63), (0.88, 0.92)), "island": ((1.2, 2.4), (0.6, 1.0), (0.88, 1.05)),
    "fridge": ((0.6, 0.92), (0.62, 0.75), (1.4, 1.95)), "appliance": ((0.6, 0.6), (0.6, 0.6), (0.85, 0.9)),
    "fireplace": ((1.1, 1.7), (0.3, 0.45), (1.0, 1.35)), "plant": ((0.35, 0.7), (0.35, 0.7), (0.7, 2.0)),
    "lamp": ((0.35, 0.4), (0.35, 0.4), (1.4, 1.8)), "chair": ((0.5, 0.5), (0.5, 0.55), (0.9, 0.9)),
    "toilet": ((0.38, 0.42), (0.6, 0.72), (0.7, 0.8)), "basin": ((0.5, 1.1), (0.42, 0.55), (0.82, 0.95)),
    "bath": ((1.4, 1.8), (0.7, 0.8), (0.5, 0.6)), "shower": ((0.8, 1.0), (0.8, 1.0), (1.9, 2.05)),
    "clutter": ((0.3, 0.9), (0.3, 0.7), (0.3, 1.1)), "stairs": ((2.6, 3.6), (0.8, 1.0), (2.0, 2.0)),
    "units": ((2.0, 4.6), (0.35, 0.6), (0.45, 0.85)), "bench": ((0.9, 1.5), (0.38, 0.5), (0.4, 0.5)),
    "larder": ((0.5, 0.9), (0.6, 0.62), (2.0, 2.4)), "vanity": ((0.7, 1.9), (0.48, 0.58), (0.8, 0.9)),
    "rail": ((0.9, 2.4), (0.48, 0.55), (1.6, 2.05)), "chaise": ((1.21, 1.22), (0.8, 0.85), (0.6, 0.85)),
    "divider": ((0.1, 0.25), (0.7, 1.8), (0.85, 2.0)),
    "pillar": ((0.2, 0.55), (0.2, 0.55), (2.0, 2.0)), "pilaster": ((0.25, 0.6), (0.06, 0.16), (2.0, 2.0)),
}  # fmt: skip
LIVING = {"armchair": 4, "sofa": 1.5, "dresser": 3, "shelves": 2, "plant": 2.5, "lamp": 2, "nightstand": 2.5,
          "chair": 2, "wardrobe": 1, "desk": 1, "clutter": 1, "fireplace": 0.7, "dining": 0.6}  # fmt: skip
# What a room has first, with each piece's probability, and what then fills it.
CONTENTS: dict[str, tuple[dict[str, float], dict[str, float]]] = {
    "bedroom": ({"bed": 0.8, "single": 0.25, "units": 0.3, "wardrobe": 0.5, "media": 0.6, "desk": 0.55},
                {"armchair": 3, "dresser": 2, "chair": 2, "lamp": 1.5, "nightstand": 2, "single": 1.5,
                 "sofa": 1, "coffee": 1, "plant": 0.7, "shelves": 0.7, "clutter": 1}),
    "living": ({"stairs": 0.08, "counter": 0.28, "sofa": 1, "units": 0.35, "media": 0.7, "dining": 0.6,
                "island": 0.1, "divider": 0.1}, LIVING),
    "kitchen": ({"counter": 1, "fridge": 0.8, "island": 0.35, "dining": 0.4},
                {"counter": 4, "dresser": 1, "clutter": 1}),
    "dining": ({"dining": 1, "dresser": 0.7}, {**LIVING, "sofa": 0.3, "armchair": 1}),
    "office": ({"desk": 1, "shelves": 0.8}, {**LIVING, "desk": 5, "shelves": 5}),
    "bathroom": ({"bath": 0.6, "vanity": 0.65, "basin": 0.45, "toilet": 0.9, "shower": 0.4},
                 {"clutter": 1, "appliance": 0.5}),
    "closet": ({"rail": 0.8, "shelves": 0.4}, {"rail": 3, "shelves": 2, "clutter": 2, "appliance": 1}),
    "corridor": ({}, {"plant": 1, "nightstand": 1, "clutter": 1, "dresser": 1}),
    "hall": ({"stairs": 0.15, "dining": 0.8}, {**LIVING, "dining": 5, "sofa": 5}),
    "garage": ({"shelves": 0.8}, {"shelves": 2, "clutter": 5, "appliance": 1, "desk": 1}),
    "balcony": ({"chair": 0.5, "coffee": 0.3}, {"chair": 1, "plant": 1}),
}  # fmt: skip
BUILT_IN = ("counter", "island", "fireplace", "toilet", "basin", "bath", "shower", "stairs", "vanity", "rail",
            "divider")  # fmt: skip
TRIES = {"bed": 70, "single": 20, "sofa": 14, "counter": 14, "units": 10, "vanity": 12, "bath": 12}
FREE_STANDING = {
    "dining": 1,
    "coffee": 1,
    "island": 1,
    "pillar": 1,
    "armchair": 0.5,
    "sofa": 0.25,
    "clutter": 0.3,
}
# Ranges of width, height and the height of the middle.
HANGINGS = {
    "picture": ((0.25, 1.3), (0.3, 1.0), (1.4, 1.85)), "mirror": ((0.45, 1.5), (0.6, 1.7), (1.2, 1.6)),
    "sconce": ((0.13, 0.25), (0.14, 0.25), (1.6, 2.0)), "shelf": ((0.5, 1.5), (0.3, 0.3), (1.3, 1.9)),
    "cooler": ((0.75, 1.0), (0.26, 0.3), (2.1, 2.4)), "vent": ((0.3, 0.9), (0.12, 0.25), (2.1, 2.5)),
    "screen": ((0.8, 1.4), (0.5, 0.8), (1.2, 1.7)),
    "large mirror": ((0.5, 3.0), (1.5, 2.1), (1.0, 1.3)),
    "large picture": ((1.0, 2.6), (0.9, 1.7), (1.4, 1.6)),
    "large panel": ((0.8, 3.0), (1.9, 2.1), (0.9, 1.0)), "cloth": ((0.35, 1.4), (0.5, 1.4), (1.1, 1.6)),
    "cupboard": ((0.6, 2.4), (0.35, 0.7), (1.7, 2.1)),
    "radiator": ((0.6, 1.5), (0.45, 0.65), (0.42, 0.5)), "switch": ((0.07, 0.15), (0.08, 0.12), (0.3, 1.3)),
}  # fmt: skip
