"""Games from hanab.live and from a study with people, scored by an independent engine."""

import csv
from pathlib import Path

from hanabi_env.records import outcomes, read, write

FOUR_CARD_HANDS = "game_80_6p.json", "game_84_6p.json", "game_86_6p.json"
DECK_PLAY = "game_78_5p.json"


def listed(folder):
    with (folder / "scores.csv").open() as file:
        return list(csv.DictReader(file))


def test_games_from_the_site(shared_data, tmp_path):
    folder = shared_data / "hanab_live"
    records, refused = read(folder)
    reasons = {Path(refusal.file).name: refusal.reason for refusal in refused}
    assert set(reasons) == {DECK_PLAY, *FOUR_CARD_HANDS}
    assert "deck play" in reasons[DECK_PLAY]
    assert all(reasons[name].endswith("with --rule hand_size=4") for name in FOUR_CARD_HANDS)

    records += read(*(folder / name for name in FOUR_CARD_HANDS), hand_size=4).records
    found = {
        Path(record.file).name: (end["fireworks"], end["strikes"], end["score"], end["finished"])
        for record, end in zip(records, outcomes(records), strict=True)
    }
    assert found == {
        row["file"]: (
            *(int(row[key]) for key in ("fireworks_total", "strikes", "strict_score")),
            row["ended"] not in ("stopped", "early_end"),
        )
        for row in listed(folder)
        if row["file"] != DECK_PLAY
    }
    write(tmp_path / "all.jsonl", records)
    assert read(tmp_path / "all.jsonl") == (records, [])


def test_games_of_people_with_an_ai(shared_data):
    folder = shared_data / "human_games"
    rows = listed(folder)
    records, refused = read(folder / "games.jsonl")
    illegal = [int(row["index"]) + 1 for row in rows if row["discard_at_8_clues"] == "1"]
    assert [refusal.line for refusal in refused] == illegal
    assert all(r.reason.endswith("with --rule discard_at_max_tokens=true") for r in refused)
    assert len(records) == len(rows) - len(illegal)

    records, _ = read(folder / "games.jsonl", discard_at_max_tokens=True)
    assert [(end["fireworks"], end["strikes"], end["finished"]) for end in outcomes(records)] == [
        (int(row["fireworks_total"]), int(row["strikes"]), True) for row in rows
    ]
