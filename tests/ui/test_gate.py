import asyncio
from threading import Event

from bertdemo.ui.gate import MOST_WAITING
from bertdemo.ui.views import Ask, reply


def test_a_full_lane_says_busy_and_holds_up_no_short_question(site):
    async def crowd():
        release = Event()
        waiting = [asyncio.create_task(site.gate.run(release.wait, quick=False)) for _ in range(MOST_WAITING)]
        await asyncio.sleep(0)
        long = Ask(view="mask", inputs={"text": "very " * 600})
        replies = [await reply(site, "visitor", long), await reply(site, "visitor", Ask(view="mask"))]
        release.set()
        await asyncio.gather(*waiting)
        return *replies, await reply(site, "visitor", long)

    refused, short, later = asyncio.run(crowd())
    assert refused == {"problem": "The server is busy. Try again in a moment.", "retry": True}
    assert "html" in short and "html" in later
