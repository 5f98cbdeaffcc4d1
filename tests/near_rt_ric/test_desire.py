from near_rt_ric.desire import Choice, Desire


def test_the_operators_choice_stands_until_the_xapp_is_started_with_another_policy():
    desire = Desire(choice=Choice(policy="none"), instead_of=Choice(policy="heuristic"))
    assert desire.choice_for(Choice(policy="heuristic")).policy == "none"
    assert desire.choice_for(Choice(policy="idle")).policy == "idle"
