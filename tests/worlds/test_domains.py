"""The built-in domains, and a user's own."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poisson_plugins.worlds.records.reading import built_in, built_in_files, read_domain
from poisson_tasks import Refusal
from poisson_tasks.tasks import TaskSource, generate, self_check

LIBRARY = (Path(__file__).parents[2] / "examples/library.toml").read_text()


def structure(domain):
    """A domain with all its words taken out."""

    def shape(entity):
        states = {state: place for place, state in enumerate(entity.states)}
        moves = sorted(
            (sorted(map(states.get, a.from_)), states.get(a.to, -1)) for a in entity.actions.values()
        )
        return bool(entity.name), sorted(field.kind for field in entity.fields.values()), moves

    return repr(sorted(map(shape, domain.entity.values())))


def test_there_are_a_hundred_domains_that_keep_the_rules_and_differ_in_structure():
    domains = [read_domain(path) for path in built_in_files()]
    assert domains == [built_in(path) for path in built_in_files()]
    assert (
        len(set(map(structure, domains)))
        == len({domain.business for domain in domains})
        == len(domains)
        >= 100
    )
    assert {len(domain.entity) for domain in domains} == {3, 4, 5, 6}


def test_twenty_domains_are_never_in_the_train_split():
    met = {
        split: {generate("base", seed, world="records", split=split).world for seed in range(101)}
        for split in ("eval", "train")
    }
    assert met["train"] < met["eval"] and len(met["eval"] - met["train"]) >= 20


def test_a_users_domain_goes_from_init_to_a_card(cli):
    Path("library.toml").write_text(LIBRARY)
    options = [
        "--provider",
        "scripted",
        "--model",
        "reference",
        "--world-file",
        "library.toml",
        "--knob",
        "hops",
    ]
    assert cli("init", "--yes", *options).exit_code == cli("run", "--yes", "--run", "before").exit_code == 0
    assert json.loads(cli("generate", "--show", "--json").stdout)["world"] == "records:library"
    assert {arm["strict"]["rate"] for arm in json.loads(cli("card", "--json").stdout)["arms"]} == {1}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\ufeff{text}",
        lambda text: text.replace('["mark {it} as returned"]', '"mark {it} as returned"'),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_tasks(tmp_path, saved):
    (tmp_path / "library.toml").write_text(LIBRARY)
    clean = generate("hops:h2", 1, world_file=tmp_path / "library.toml")
    (tmp_path / "library.toml").write_text(saved(LIBRARY), newline="")
    assert generate("hops:h2", 1, world_file=tmp_path / "library.toml") == clean


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (
            'ref = "branch"',
            'ref = "brnch"',
            "line 11: entity.member.fields.branch.ref: .*did you mean branch",
        ),
        (
            "adjective",
            "adjectiv",
            "line 10: entity.member.fields.plan.adjectiv: unknown key; did you mean adjective",
        ),
        ("[1, 21]", "[21, 1]", r"line 18: .*due.date: give the least and then the most"),
        ("[1, 21]", '"soon"', r"line 18: .*as in \[1, 30\]"),
        ('to = "lost"', 'to = "gone"', "line 24: .*'gone' is not among its `states`"),
        ("of {fee}", "of {fine}", "line 24: .*loan has no field {fine}"),
        ("to the {value} plan", "to another plan", "line 10: .*must hold {it} and {value}"),
        ("mark {it} as returned", "take back {it}'s loan", "line 23: .*word it with 'of' or 'for'"),
        ('"student", "senior"', '"Adult", "senior"', "line 10: .*differ only in case"),
        (', which = "due on {}"', "", "line 14: entity.loan: a request could not pick out one loan"),
        ('business = "a public library"', "", "library.toml: it has no business"),
        ('does = "Take a loan back", ', "", "line 23: .*check_in: it has no does"),
        ("version = 1", "version = 2", "line 1: version: this release reads version 1"),
        ('name = "person"', "name = \u201cperson\u201d", "line 9: not TOML .*curly quotes"),
        ("fields.fee", "fields.id", "line 20: .*the tools use that name"),
        ("[entity.branch]", "[entity.Branch]", "line 4: .*lower case"),
    ],
)
def test_a_mistake_gets_one_line_with_the_place_and_the_cure(cli, old, new, says):
    Path("library.toml").write_text(LIBRARY.replace(old, new, 1))
    result = cli("generate", "--world-file", "library.toml", "--arm", "base", "--show")
    assert result.exit_code == 1 and result.stderr.count("\n") == 1
    assert re.search(says, result.stderr), result.stderr


def test_a_name_whose_word_is_within_all_the_others_is_not_shortened(tmp_path):
    names = '[["Al", "Alan", "Alba", "Alec", "Sal"], ["Li", "Lim", "Lind", "Ali", "Elliot"]]'
    (file := tmp_path / "library.toml").write_text(LIBRARY.replace('"person"', names))
    tasks = [generate("ask:q0,hops:h1", seed, world_file=file) for seed in range(40)]
    assert not any(map(self_check, tasks))
    assert not any('with "Al" in the name' in task.prompt for task in tasks)


def test_a_domain_too_shallow_for_a_level_says_so(tmp_path):
    (path := tmp_path / "library.toml").write_text(LIBRARY.replace(', which = "registered at {}"', ""))
    assert generate("hops:h2", 1, world_file=path).world == "records:library"
    with pytest.raises(Refusal, match=r"no job in library lies 3 look-ups away; give more"):
        generate("hops:h3", 1, world_file=path)


PIECES = re.findall(r'"[^"]*"|\w+|\s+|.', LIBRARY)


@given(
    st.lists(
        st.tuples(st.integers(0, len(PIECES) - 1), st.sampled_from([*PIECES, "", "0", "true", "[]", "{}"])),
        max_size=2,
    )
)
def test_a_garbled_file_is_refused_or_gives_sound_tasks(tmp_path_factory, edits):
    pieces = list(PIECES)
    for place, piece in edits:
        pieces[place] = piece
    (path := tmp_path_factory.mktemp("domain") / "library.toml").write_text("".join(pieces))
    source = TaskSource(world_file=path)
    for arm in ("base", "hops:h3", "depth:d3"):
        assert source.obstacle(arm, 1) or not self_check(source.generate(arm, 1))
