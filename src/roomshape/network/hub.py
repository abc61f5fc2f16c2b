"""Files from Hugging Face, kept in its usual cache."""

from pathlib import Path

import huggingface_hub

from roomshape.errors import RoomshapeError


def _refusal(repository: str, error: Exception) -> RoomshapeError:
    cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
    return RoomshapeError(f"{repository}: no such file here, and Hugging Face did not supply it ({cause})")


def download(repository: str, filename: str) -> Path:
    try:
        return Path(huggingface_hub.hf_hub_download(repository, filename))
    except Exception as error:  # The client raises those of whichever HTTP library it uses.
        raise _refusal(repository, error) from error


def files_in(repository: str) -> list[str]:
    try:
        return list(huggingface_hub.list_repo_files(repository))
    except Exception as error:
        raise _refusal(repository, error) from error


def cached(repository: str, filename: str) -> Path | None:
    found = huggingface_hub.try_to_load_from_cache(repository, filename)
    return Path(found) if isinstance(found, str) else None
