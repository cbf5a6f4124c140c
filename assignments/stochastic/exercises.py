"""The marking scheme of `stochastic`."""

from assignments.stochastic import batches, probes, schedules, tables
from assignments.stochastic.headlines import noise_floor
from grader.author import N_, Check, Exercise

standardize = Exercise(
    "standardize",
    N_("Standardising"),
    points=15,
    probe=probes.scaled_pair,
    explain=tables.explain_scaling,
    checks=[
        Check("train", N_("The training columns"), 5, tables.training_columns),
        Check("test", N_("Test rows, on the training scale"), 5, tables.other_rows),
        Check("constant", N_("Constant columns"), 3, tables.constant_columns),
        Check("shapes", N_("Other shapes and units"), 2, tables.table_shapes),
    ],
    hints=[
        N_("You need one mean and one deviation per column, both taken from train."),
        N_("Compute them once, before you change anything, and apply them to both arrays."),
        N_("To centre a constant column without scaling it, choose what it is divided by."),
    ],
)

logistic_loss = Exercise(
    "logistic_loss",
    N_("The logistic loss"),
    points=20,
    probe=probes.loss_or_gradient,
    observe=tables.observe_loss,
    explain=tables.explain_loss,
    checks=[
        Check("loss", N_("The loss"), 2, tables.losses),
        Check("gradient", N_("The gradient"), 2, tables.gradients),
        Check("huge", N_("Huge scores"), 1, tables.huge_scores),
    ],
    hints=[
        N_("Go from scores to probabilities first: there is one of each per row of A."),
        N_("The loss and the gradient are both means over the rows. At w = 0 the loss is ln 2."),
        N_("A huge score makes p exactly 0 or 1. Keep it off both before any logarithm."),
    ],
)

minibatches = Exercise(
    "minibatches",
    N_("Mini-batches"),
    points=15,
    probe=probes.epochs,
    observe=batches.observe,
    explain=batches.explain,
    checks=[
        Check("full", N_("Full batches, each row once"), 4, batches.full_batches),
        Check("last", N_("A shorter last batch"), 4, batches.last_batch),
        Check("shuffled", N_("The rows are shuffled"), 4, batches.shuffling),
        Check("rng", N_("The randomness comes from rng"), 3, batches.randomness),
    ],
    hints=[
        N_("Shuffle all the row numbers once, with a method of rng, and only then cut them up."),
        N_("A slice that runs past the end of an array is simply shorter."),
    ],
)

inverse_time = Exercise(
    "inverse_time",
    N_("Inverse-time decay"),
    points=20,
    probe=probes.rate,
    checks=[
        Check("early", N_("The first steps"), 4, schedules.inverse_early),
        Check("multiples", N_("Multiples of τ"), 3, schedules.inverse_multiples),
        Check("settings", N_("Other settings"), 4, schedules.inverse_settings),
        Check("late", N_("Late steps"), 3, schedules.inverse_late),
        Check("floor", N_("Under the noise floor"), 6, schedules.inverse_roughly, noise_floor),
    ],
    hints=[
        N_("The rate depends on t, eta0 and tau alone: it needs no loop and no memory."),
        N_("Try three values: eta0 at t = 0, half of it at t = tau, a third at twice tau."),
        N_("Check your brackets, and that the division keeps its fractional part."),
    ],
)

step_decay = Exercise(
    "step_decay",
    N_("Step decay"),
    points=9,
    probe=probes.rate,
    checks=[
        Check("between", N_("Between two drops"), 1, schedules.stairs_between),
        Check("edges", N_("Just before a drop, and on it"), 1, schedules.stairs_edges),
        Check("settings", N_("Other settings"), 1, schedules.stairs_settings),
    ],
    hints=[
        N_("First count the drops that have happened by step t: it is a whole number."),
        N_("Each drop multiplies the rate by gamma once more."),
    ],
)

cosine = Exercise(
    "cosine",
    N_("Cosine decay"),
    points=11,
    probe=probes.rate,
    checks=[
        Check("wave", N_("From η₀ down to 0"), 5, schedules.cosine_wave),
        Check("minimum", N_("With a minimum rate"), 3, schedules.cosine_minimum),
        Check("end", N_("At the end, and after it"), 3, schedules.cosine_end),
    ],
    hints=[
        N_("First build a factor that goes from 1 at t = 0 to 0 at t = total."),
        N_("That factor scales only the part of the rate that lies above eta_min."),
        N_("Left alone, a cosine climbs back after total. Your rate must not."),
    ],
)

warmup_linear = Exercise(
    "warmup_linear",
    N_("Warm-up"),
    points=10,
    probe=probes.rate,
    checks=[
        Check("rise", N_("The rise"), 3, schedules.warmup_rise),
        Check("fall", N_("The fall"), 4, schedules.warmup_fall),
        Check("limits", N_("After the end, and without a warm-up"), 3, schedules.warmup_limits),
    ],
    hints=[
        N_("Draw it: two straight lines that meet at t = warmup, at the height eta0, then zero."),
        N_("The fall starts at warmup, so it lasts fewer steps than total."),
        N_("When warmup is 0, no step belongs to the rise, not even t = 0."),
    ],
)
