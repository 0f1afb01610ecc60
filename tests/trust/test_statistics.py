import pytest
from scipy.stats import binomtest, fisher_exact

from benchmarks import calibration as benchmark
from magi_shared.contract.trust import Strength
from magi_shared.evaluation.comparison import compare, verdicts_of
from magi_shared.evaluation.fitting import calibrate
from magi_shared.evaluation.measures import rate
from magi_shared.evaluation.proportions import exceeds, share
from magi_shared.evaluation.trials import Trial


def trials(count, wrong=0, *, agreement=1, copies=1, truths=("approve", "reject")):
    made = []
    for number in range(count):
        truth, case = truths[number % len(truths)], f"{agreement}-{number}"
        verdict = {"approve": "reject", "reject": "approve"}[truth] if number < wrong else truth
        strength = Strength(agreement=agreement)
        made += [
            Trial(f"{case}-{n}", case, truth, verdict, strength=strength) for n in range(copies)
        ]
    return made


@pytest.mark.parametrize(("count", "of"), [(0, 10), (3, 10), (10, 10), (170, 200)])
def test_the_arithmetic_agrees_with_scipy_s_tests(count, of):
    found = share(count, of)
    assert (found.low, found.high) == pytest.approx(binomtest(count, of).proportion_ci())
    table = [[count, of - count], [4, 9]]
    assert exceeds((count, of), (4, 13)) == pytest.approx(fisher_exact(table, "greater").pvalue)


@pytest.mark.parametrize(("max_error", "fewest"), [(0.05, 59), (0.01, 299)])
def test_it_takes_just_so_many_faultless_labels_and_says_so(max_error, fewest):
    assert calibrate(trials(fewest), max_error, 0.95).fit.covered == fewest
    for count in (0, 10, fewest - 1):
        declined = calibrate(trials(count), max_error, 0.95).declined
        assert (declined.code, declined.labels_needed) == ("too_few_labels", fewest)


def test_the_labels_asked_for_are_enough_at_the_same_rates():
    needed = calibrate(trials(50, 1) + trials(50, 20, agreement=0.6), 0.05, 0.95).declined
    half = needed.labels_needed // 2
    more = trials(half, half // 50) + trials(half, half * 2 // 5, agreement=0.6)
    assert calibrate(more, 0.05, 0.95).fit.threshold == Strength(agreement=1)


def test_testing_stops_at_the_first_threshold_that_fails():
    cases = trials(100, 10) + trials(2000, agreement=0.6)
    assert calibrate(cases, 0.05, 0.95).declined.code == "error_too_high"


def test_copies_of_a_case_are_no_further_evidence():
    assert calibrate(trials(30, copies=5), 0.05, 0.95).declined.code == "too_few_labels"
    once, often = (rate(trials(40, 8, copies=n), lambda trial: trial.right) for n in (1, 5))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))
    contrast = compare(trials(40, 3, copies=5), "", verdicts_of(trials(40, copies=5))).accuracy
    assert (contrast.worse, contrast.p_worse) == (3, pytest.approx(1 / 8))


def test_a_council_that_always_approves_is_not_trusted_though_it_is_nearly_always_right():
    yes_men = trials(990, truths=["approve"]) + trials(10, 10, agreement=0.99, truths=["reject"])
    assert calibrate(yes_men, 0.05, 0.95).declined.code == "chance"
    assert calibrate(trials(400, 200), 0.49, 0.9).declined.code == "chance"


def test_the_bound_holds_where_every_threshold_is_just_too_loose():
    assert benchmark.simulate(benchmark.JUST_OVER, labels=300, runs=100).broken <= 5


def test_with_2000_labels_coverage_is_near_the_best_possible():
    found = benchmark.simulate(benchmark.TELLING, labels=2000, runs=10)
    assert found.coverage >= 0.85 * found.best
    assert found.broken <= 1


def test_on_real_votes_the_bound_holds_out_and_is_refused_where_it_cannot(llmbar):
    coverage, over = benchmark.held_out(benchmark.llmbar(llmbar, "subset=natural"))
    assert coverage >= 0.25
    assert over <= 0.1
    assert calibrate(benchmark.llmbar(llmbar), 0.1, 0.9).declined.code == "error_too_high"
