"""Loss as the peers' own counters show it."""

import re

import numpy as np

from tests.processes import wait_for


def counted_loss(scrape_all, datagrams, wait=wait_for):
    """The share lost of at least `datagrams`, and their number. `scrape_all` gives every peer's metrics."""

    def totals():
        text = scrape_all()
        series = [rf"^golfd_datagrams_{way}_total (\S+)" for way in ("sent", "received")]
        return np.array([re.findall(name, text, re.MULTILINE) for name in series], float).sum(1)

    before = totals()
    wait(lambda: (totals() - before)[0] >= datagrams)
    sent, received = totals() - before
    return 1 - received / sent, int(sent)
