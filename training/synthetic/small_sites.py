"""The second family of sites: tiny pages, each site about one kind of sharp case."""

from .small_amounts import amounts
from .small_frame import Small
from .small_labels import labels, opposites
from .small_lists import lists
from .small_values import bare_values

KINDS = {amounts: 45, opposites: 15, labels: 20, bare_values: 10, lists: 10}


def small_site(seed):
    """A labelled site in the format of `site`, with one to four fields and five tiny pages."""
    made = Small(seed)
    made.rng.choices(list(KINDS), list(KINDS.values()))[0](made)
    result = {"fields": made.fields, "is_list": False, "parent": None, "pages": made.pages}
    return result | made.extra
