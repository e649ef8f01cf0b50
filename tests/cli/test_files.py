"""`jiule verify` and `jiule judge`."""

import json
import re

import pytest

from jiule.runtime.errors import SetupError
from tests.harness.command import invoke, jiule
from tests.harness.proofs import chain_of_proofs, dealt_again
from tests.harness.tools import vectors

PROOFS = chain_of_proofs(4)


def as_lines(proofs):
    return "".join(json.dumps(proof) + "\n" for proof in proofs)


def verify(tmp_path, data, *flags):
    (tmp_path / "p.json").write_bytes(data if isinstance(data, bytes) else data.encode())
    done = invoke("verify", tmp_path / "p.json", *flags)
    if isinstance(done.exception, SetupError):
        return 2, str(done.exception)
    assert isinstance(done.exception, SystemExit | None)
    return done.exit_code, done.output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "text",
    [
        as_lines(PROOFS),
        json.dumps(PROOFS),
        json.dumps(PROOFS, indent=2).replace("\n", "\r\n"),
        "\n\n".join(json.dumps(proof, indent=4) for proof in PROOFS[::-1]),
        re.sub("[0-9a-f]{64,}", lambda match: match[0].upper(), as_lines(PROOFS)),
    ],
    ids=["lines", "array", "pretty with CRLF", "run together, newest first", "upper case"],
)
def test_proofs_are_read_as_people_save_them(tmp_path, text, encoding):
    code, output = verify(tmp_path, text.encode(encoding))
    assert (code, "all 4 proofs hold" in output) == (0, True)
    assert f"unpinned dealer key {PROOFS[0]['dealerKey']}" in output


def test_two_dealer_keys_are_pointed_out_until_they_are_pinned(tmp_path):
    proofs = [*PROOFS[:3], dealt_again(PROOFS[3])]
    pins = [f"--key={proof['dealerKey']}" for proof in proofs[2:]]
    _, output = verify(tmp_path, as_lines(proofs))
    assert "but under 2 different dealer keys" in output.splitlines()[-1]
    assert f"{proofs[3]['dealerKey']}, first at 'hall-1' round 4" in output
    assert verify(tmp_path, as_lines(proofs), pins[0])[0] == 1
    assert verify(tmp_path, as_lines(proofs), *pins) == (0, "all 4 proofs hold (0 with a beacon)\n")


@pytest.mark.parametrize(
    ("data", "code", "said"),
    [
        ("", 2, "no proof"),
        ("[]", 2, "no proof"),
        (json.dumps(PROOFS)[:-1], 2, "cut short"),
        (as_lines(PROOFS)[:-40], 2, "line 4 is not JSON"),
        (as_lines(PROOFS)[:-400], 2, "If it was cut short, remove it"),
        ("[" * 100_000, 2, "nested too deeply"),
        (b"\xff\xd8\xff\xe0", 2, "not UTF-8"),
        (as_lines([{**PROOFS[0], "seed": None}]), 2, "line 1: seed must be"),
        ('{"turned": "QH", ' + json.dumps(PROOFS[0])[1:], 2, "same key twice"),
        (as_lines(PROOFS[:1] + PROOFS[2:]), 1, "round 3: chain: there is a gap"),
        (as_lines(PROOFS[::2]), 1, "give --allow-gaps"),
        (as_lines([PROOFS[0], chain_of_proofs(2)[1]]), 1, "round 2: chain: it does not follow"),
        (as_lines([PROOFS[0], *chain_of_proofs(1)]), 1, "two different seals"),
        (as_lines([{**PROOFS[1], "betCount": 5}]), 1, "round 2: seal"),
    ],
    ids=lambda value: str(value)[:20] if len(str(value)) < 50 else "",
)
def test_what_is_wrong_is_named(tmp_path, data, code, said):
    found, output = verify(tmp_path, data)
    assert (found, said in output) == (code, True), output


def test_a_pinned_key_must_have_signed(tmp_path):
    assert verify(tmp_path, as_lines(PROOFS), "--key", PROOFS[0]["dealerKey"].upper())[0] == 0
    assert verify(tmp_path, as_lines(PROOFS), "--key", "0" * 64)[0] == 1


async def test_the_outside_proofs_verify():
    done = await jiule("verify", vectors("proofs.jsonl"))
    assert done.code == 0, done


async def test_judge_prints_a_line_for_each_deal_and_names_a_bad_one():
    hands = {
        "banker": ["AS", "5H"],
        "shun": ["QH", "QD"],
        "tian": ["2H", "2D"],
        "dao": ["7H", "10S"],
    }
    deals = [{"acePoints": ace, "hands": hands} for ace in (1, 6)]
    deals.append({"acePoints": 1, "hands": {**hands, "dao": ["QH", "9H"]}})
    done = await jiule("judge", given=as_lines(deals).encode())
    assert [json.loads(line)["areas"]["bridge"] for line in done.out.splitlines()] == ["win", "win"]
    assert (done.code, done.err) == (2, "jiule: -: line 3: hands.dao: QH is dealt twice\n")
