import time

from tamis.search.engine import Engine, Hit, Query
from tamis.search.markup import without_tags
from tamis.search.wire import Wire


async def search(query: Query, wire: Wire) -> list[Hit]:
    reply = await wire.json(
        "/api/v1/search",
        {
            "query": query.text,
            "tags": "story",
            "hitsPerPage": query.limit,
            "numericFilters": query.days
            and f"created_at_i>={time.time() - query.days * 86400:.0f}",
        },
    )
    return [
        Hit(
            story.get("url") or f"https://news.ycombinator.com/item?id={story['objectID']}",
            story["title"],
            without_tags(story.get("story_text"))
            or f"{story.get('points') or 0} points on Hacker News",
        )
        for story in reply["hits"]
    ]


ENGINE = Engine("hacker-news", "https://hn.algolia.com", search, "news", 0.85, rate=(160, 60))
