"""Games from hanab.live and from a study with people, scored by an independent engine."""

import csv
import json
from pathlib import Path

import safetensors.numpy

from game_core.records.record import Replay
from hanabi_env.records import endings, outcomes, read, write

FOUR_CARD_HANDS = "game_80_6p.json", "game_84_6p.json", "game_86_6p.json"


def listed(folder):
    with (folder / "scores.csv").open() as file:
        return list(csv.DictReader(file))


def test_games_from_the_site(shared_data, tmp_path):
    folder = shared_data / "hanab_live"
    records, refused = read(folder)
    reasons = {Path(refusal.file).name: refusal.reason for refusal in refused}
    assert set(reasons) == set(FOUR_CARD_HANDS)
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
    }
    stopped = {row["file"] for row in listed(folder) if row["ended"] == "stopped"}
    assert {Path(record.file).name for record in records if record.stopped} == stopped
    write(tmp_path / "all.jsonl", records)
    assert read(tmp_path / "all.jsonl") == (records, [])
    # In game 44 alone the site went on, with the last card needed in a hand that had no turn left.
    assert (tmp_path / "all.jsonl").read_text().count('"version":2') == 1


def test_exports_end_where_the_site_ended_its_own_games(shared_data, tmp_path):
    folder = shared_data / "hanab_live"
    early = [folder / row["file"] for row in listed(folder) if row["ended"] == "early_end"]
    records = read(*early).records
    assert len(records) == 9
    for record in records:
        replay = Replay.of([record])
        list(replay.follow([record]))
        longer = record.followed_by(int(replay.games.turn.action_mask.argmax()), None)
        write(tmp_path / "game.json", [longer])
        game = json.loads((tmp_path / "game.json").read_text())
        assert (len(game["actions"]), len(game["hanalab"]["actions"])) == (len(record.actions), 1)


def test_the_games_that_the_site_ended_early_are_decided(shared_data):
    for folder in shared_data / "hanab_live", shared_data / "extra" / "hanab_live":
        records = read(folder).records
        ends = zip(records, endings.outcomes(records), strict=True)
        decided = {Path(record.file).name for record, end in ends if end["decided"]}
        assert decided == {row["file"] for row in listed(folder) if row["ended"] == "early_end"}


def test_the_games_of_ah2ac2_reach_their_scores(shared_data):
    records, refused = read(shared_data / "ah2ac2")
    arrays = safetensors.numpy.load_file(records[0].file)
    assert (len(records), refused) == (221, [])
    assert [end["score"] for end in outcomes(records)] == arrays["scores"].tolist()
    assert [record.turns for record in records] == arrays["num_actions"].tolist()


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
