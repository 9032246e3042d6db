"""The second stage: pure functions of the timeline. Text and ids are raw, and nothing here reads or hides."""
