from poisson_tasks.runs import Settings, run


def labels(name):
    settings = Settings().changed(
        model={"provider": "scripted", "name": name}, measure={"tasks_per_level": 60}
    )
    folder = run(settings, again=True).folder
    assert folder.manifest.scripted and all(episode.usage is None for episode in folder)
    return [episode.label for episode in folder]


def test_the_reference_always_passes():
    assert set(labels("reference")) == {"passed"}


def test_noisy_is_seeded_and_slips_more_on_longer_tasks():
    noisy = labels("noisy")
    assert noisy == labels("noisy") != labels("noisy-2")
    assert set(noisy) == {"passed", "wrong_state", "overshoot", "malformed_call", "collateral_mutation"}
    assert noisy[0::3].count("passed") > noisy[2::3].count("passed") + 10
