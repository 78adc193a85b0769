"""Group opinions into themes: the user's own, or those that the reviews suggest."""

from aspectra.themes.finder import ThemeFinder, open_themes
from aspectra.themes.lists import Themes, check_themes, read_themes, write_themes

__all__ = ["ThemeFinder", "Themes", "check_themes", "open_themes", "read_themes", "write_themes"]
