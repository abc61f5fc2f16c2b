"""Reading the checkpoints that Bi-Layout's authors publish."""

import re
from collections.abc import Mapping

import torch
from torch import Tensor

from roomshape.errors import RoomshapeError

_RENAMES = (
    (r"^feature_extractor\.feature_extractor\.encoder\.", "backbone.0."),
    (r"^(backbone\..*conv[12])\.1\.", r"\1."),
    (r"^feature_extractor\.reduce_height_module\.ghc_lst\.(\d)\.layer\.(\d)\.layers\.(0(?=\.1)|1)(\.1)?\.",
     r"compression.0.chains.\1.\2.\3."),
    (r"^transformer\.(layers\.\d+)\.0\.", r"guidance.0.\1.fuse."),
    (r"^transformer\.(layers\.\d+)\.1\.(fn\.(attend\.)?)?", r"guidance.0.\1.attend."),
    (r"^transformer\.(layers\.\d+)\.2\.", r"guidance.0.\1.feed."),
    (r"multihead_attn\.in_proj_", "qkv_"),
    (r"multihead_attn\.out_proj|to_out\.0", "out"),
    (r"to_qkv", "qkv"),
    (r"relative_pos_embed\.rpe_table", "bias_table"),
    (r"fn\.net\.0", "up"),
    (r"fn\.net\.3", "down"),
    # Their second head and their "new" tables are the enclosed layout's, which comes first here.
    (r"^linear_(\w+)_2\.", r"heads.0.\1."),
    (r"^linear_(\w+)\.", r"heads.1.\1."),
    (r"\.ratio\.", ".token_ratio."),
    (r"_output\.", "."),
)  # fmt: skip
_TABLES = {"guidance.0.content": "query_embed", "guidance.0.position": "query_pos"}


def renamed(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Their tensors under our names. Unknown ones are kept, for a strict load to refuse."""

    theirs, ours = dict(state), {}
    for name, table in _TABLES.items():
        try:
            ours[name] = torch.stack([theirs.pop(f"{table}_{kind}.weight") for kind in ("new", "origin")])[
                :, None
            ]
        except (KeyError, RuntimeError) as error:
            raise RoomshapeError(f"the {table} tables are missing or unequal") from error
    for name, value in theirs.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        ours[name] = value
    return ours
