"""The marking scheme of `boosting`."""

from assignments.boosting import probes
from assignments.boosting.cases import leaves, sampling, scores, splits
from assignments.boosting.headline import F1_WITHIN_20_TREES
from grader.author import N_, Check, Exercise

initial_score = Exercise(
    "initial_score",
    N_("The initial score"),
    points=8,
    probe=probes.start_score,
    explain=scores.explain_start,
    checks=[
        Check("fewer_ones", N_("Fewer ones than zeros"), 2, scores.fewer_ones),
        Check("more_ones", N_("More ones than zeros"), 1, scores.more_ones),
        Check("rare", N_("A very rare label"), 1, scores.rare_label),
    ],
    hints=[
        N_("The best constant probability is the share of ones among the labels."),
        N_("A score is the natural logarithm of the odds: its sigmoid must give that share back."),
    ],
)

grad_hess = Exercise(
    "grad_hess",
    N_("Gradient and Hessian"),
    points=14,
    probe=probes.derivatives,
    explain=scores.explain_derivative,
    checks=[
        Check("ordinary", N_("Ordinary scores"), 3, scores.ordinary_scores),
        Check("lengths", N_("One row, two rows, many rows"), 2, scores.other_lengths),
        Check("large", N_("Very large scores"), 2, scores.large_scores),
    ],
    hints=[
        N_("Turn the scores into probabilities first: both results are written with p."),
        N_("g is positive when p is too high. h does not depend on the label."),
        N_("Try the scores 1000 and −1000: infinity divided by infinity is NaN."),
    ],
)

newton_leaves = Exercise(
    "newton_leaves",
    N_("Newton leaves"),
    points=25,
    probe=probes.leaf_values,
    explain=leaves.explain,
    checks=[
        Check("small", N_("Small trees, with λ = 0"), 3, leaves.small_trees),
        Check("lambda", N_("Other values of λ"), 3, leaves.regularised),
        Check("odd", N_("Pure, one-row and many leaves"), 1, leaves.odd_leaves),
        Check("confident", N_("Thin, confident leaves"), 1, leaves.confident_leaves),
        Check(
            "f1", N_("Test F1 above 0.6 within 20 trees"), 2, leaves.one_tree, F1_WITHIN_20_TREES
        ),
    ],
    hints=[
        N_("Go through the distinct ids in `leaf`, and select the rows of each with a mask."),
        N_("Sum the gradients and the Hessians over those rows first, and divide only once."),
        N_("λ is added once to each leaf's H. A leaf whose p is too low gets a positive value."),
    ],
)

split_gain = Exercise(
    "split_gain",
    N_("The gain of a split"),
    points=15,
    probe=probes.gain,
    checks=[
        Check("defaults", N_("The default settings"), 2, splits.default_gains),
        Check("lambda", N_("Other values of λ"), 1, splits.other_lambdas),
        Check("gamma", N_("Other values of γ"), 1, splits.other_gammas),
        Check("negative", N_("Cuts that lose"), 1, splits.negative_gains),
    ],
    hints=[
        N_(
            "The same expression scores three leaves: the left one, the right one and their parent."
        ),
        N_("The parent's G is summed before it is squared, and the parent has one λ, not two."),
        N_("Halve the bracket first, then take γ away."),
    ],
)

best_split = Exercise(
    "best_split",
    N_("The best split"),
    points=26,
    probe=probes.cut,
    observe=splits.either_tied_cut,
    explain=splits.explain_cut,
    checks=[
        Check("distinct", N_("Unsorted, distinct values"), 3, splits.distinct_values),
        Check("repeated", N_("Repeated values and ties"), 2, splits.repeated_values),
        Check("lambda", N_("Other values of λ"), 2, splits.other_settings),
        Check("weight", N_("The least weight of a side"), 2, splits.child_weights),
        Check("monotone", N_("Monotone rules"), 2, splits.monotone_rules),
        Check("none", N_("Little or nothing to gain"), 2, splits.no_cut),
    ],
    hints=[
        N_("List the thresholds first, from the sorted distinct values of x."),
        N_("For each threshold, sum g and h on either side. A slow loop is good enough."),
        N_("Discard the cuts that break a rule before you choose the best, not after."),
    ],
)

subsample = Exercise(
    "subsample",
    N_("Subsampling"),
    points=12,
    probe=probes.samples,
    observe=sampling.properties,
    explain=sampling.explain,
    checks=[
        Check("sizes", N_("How many rows and columns"), 2, sampling.sizes),
        Check("extremes", N_("Tiny and full shares"), 1, sampling.extreme_shares),
        Check("fair", N_("Fair draws, without repeats, from rng"), 3, sampling.fair_draws),
    ],
    hints=[
        N_("Work out the two counts first. Neither may be zero."),
        N_("`rng.choice` draws with replacement unless you tell it not to."),
    ],
)
