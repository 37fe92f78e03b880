"""The studies that come with Hedgerow."""

from pathlib import Path


def bundled() -> dict[str, Path]:
    """By name. They lie inside the package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "studies" if (package / "studies").is_dir() else package.parents[1] / "studies"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}
