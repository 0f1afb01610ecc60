DIFF = "+ a line\n" * 2000


def cached(magi):
    return [(bool(seen.cache_write), bool(seen.cache_read)) for seen in magi.model.calls]


async def test_a_plain_vote_pays_for_no_cache_and_a_second_follow_up_reads_the_first_s(magi):
    await magi.client.ask("Merge?", context=DIFF, conversation_id="cached")
    for question in ("Why?", "Who was least sure?"):
        await magi.client.ask(question, mode="followup", conversation_id="cached")
    assert cached(magi) == [(False, False)] * 3 + [(True, False), (False, True)]


async def test_a_debate_s_second_round_reads_the_context_from_the_cache(magi):
    await magi.client.ask("Merge? [CASPER:reject]", context=DIFF, on_split="debate")
    assert cached(magi) == [(True, False)] * 3 + [(False, True)] * 3
    assert all(seen.prompt.count(DIFF) == 1 for seen in magi.model.calls)
