"""Stops the clock at $BENCH_NOW in any Python that has this folder on its path."""

import datetime
import os

_NOW = datetime.datetime.fromisoformat(os.environ["BENCH_NOW"])

vars(datetime).update(
    date=type("date", (datetime.date,), {"today": classmethod(lambda cls: _NOW.date())}),
    datetime=type("datetime", (datetime.datetime,), {"now": classmethod(lambda cls, zone=None: _NOW)}),
)
