"""How extractors are made and healed."""

from tamis.settings.base import Group


class CompilerSettings(Group):
    pass
