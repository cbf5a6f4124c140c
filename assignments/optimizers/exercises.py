"""The marking scheme of `optimizers`."""

from assignments.optimizers import cases, probes
from assignments.optimizers.headlines import LATE_START, PARITY_STEPS, arrival, parity
from grader.author import N_, Case, Check, Exercise, Headline

# The lesson's runs.
_MOMENTUM = Case(eta=0.001, steps=2000, beta=0.9)
_NESTEROV = Case(eta=0.001, steps=2000)
_ADAM = Case(eta=0.01, steps=5000)


def _step_checks(settings: cases.Cases, run: Case) -> list[Check]:
    """What every optimiser is checked on."""
    return [
        Check("first_steps", N_("The first steps"), 2, cases.first_steps),
        Check("settings", N_("Other hyper-parameters"), 2, settings),
        Check("gradients", N_("Tiny, huge and zero gradients"), 1, cases.extreme_gradients),
        Check("shapes", N_("Other shapes, and two parameters"), 1, cases.shapes),
        Check("changing_rate", N_("A learning rate that changes"), 1, cases.changing_rate),
        Check("parity", N_("Parity with torch on Rosenbrock"), 1, cases.long_run, parity(run)),
    ]


def _arrival_check(weight: float, headline: Headline) -> Check:
    return Check("arrival", N_("Steps to the minimum"), weight, cases.roughly_right, headline)


steps_to_shrink = Exercise(
    "steps_to_shrink",
    N_("Steps to shrink the error"),
    points=8,
    probe=probes.step_count,
    explain=cases.explain_count,
    checks=[
        Check("flat", N_("The flattest direction is the slowest"), 4, cases.flat_direction),
        Check("steep", N_("The steepest direction is the slowest"), 2, cases.steep_direction),
        Check("limits", N_("Rates of 0, nearly 1, 1 and more"), 2, cases.no_convergence),
    ],
    hints=[
        N_("Each direction has its own factor per step. The slowest of them decides."),
        N_("Take logarithms to solve for n, then round so that the target is really reached."),
        N_("Two rates need care before any logarithm: 0, and 1 or more."),
    ],
)

conditioning = Exercise(
    "conditioning",
    N_("Conditioning"),
    points=8,
    probe=probes.number_pair,
    checks=[
        Check("diagonal", N_("Diagonal Hessians"), 1, cases.diagonal_hessians),
        Check("full", N_("Full Hessians"), 2, cases.full_hessians),
        Check("extreme", N_("Narrow, flat and one-dimensional bowls"), 1, cases.extreme_hessians),
    ],
    hints=[
        N_("The eigenvalues are the diagonal entries only when the matrix is diagonal."),
        N_("`np.linalg` has a function for the eigenvalues of a symmetric matrix."),
    ],
)

sgd = Exercise(
    "sgd",
    N_("Plain gradient descent"),
    points=8,
    probe=probes.moves,
    explain=cases.explain_move,
    checks=_step_checks(cases.settings(), Case(eta=0.001, steps=PARITY_STEPS)),
    hints=[
        N_("The gradient points uphill, and eta says how much of it to take."),
        N_("There is nothing to remember, but the caller still expects a pair."),
    ],
)

momentum = Exercise(
    "momentum",
    N_("Momentum"),
    points=15,
    probe=probes.moves,
    explain=cases.explain_move,
    checks=[
        *_step_checks(cases.settings("beta", may_be_zero=["beta"]), _MOMENTUM),
        _arrival_check(
            2,
            arrival(
                _MOMENTUM,
                Case(eta=0.001, steps=1000, beta=0.5, start=LATE_START),
                Case(eta=0.001, steps=1000, beta=0.99),
            ),
        ),
    ],
    hints=[
        N_("The state is the velocity. When the state is None, the velocity is zero."),
        N_("Update the velocity first, then move p with the new velocity."),
        N_("eta appears once, in the move. Return the new velocity as the state."),
    ],
)

nesterov = Exercise(
    "nesterov",
    N_("Nesterov momentum"),
    points=13,
    probe=probes.moves,
    explain=cases.explain_move,
    checks=[
        *_step_checks(cases.settings("beta", may_be_zero=["beta"]), _NESTEROV),
        _arrival_check(2, arrival(_NESTEROV)),
    ],
    hints=[
        N_("The velocity is updated and stored exactly as in momentum. Only the move differs."),
        N_("The move looks one step ahead: it uses the gradient and the new velocity."),
    ],
)

rmsprop = Exercise(
    "rmsprop",
    N_("RMSprop"),
    points=14,
    probe=probes.moves,
    explain=cases.explain_move,
    checks=_step_checks(cases.settings("alpha", "eps"), Case(eta=0.0001, steps=PARITY_STEPS)),
    hints=[
        N_("The state is a moving average of squared gradients, entry by entry, from zero."),
        N_("Update the average first, then divide the gradient by its root."),
        N_("eps is added after the root is taken, and there is no bias correction."),
    ],
)

adam = Exercise(
    "adam",
    N_("Adam"),
    points=20,
    probe=probes.moves,
    explain=cases.explain_move,
    checks=[
        *_step_checks(cases.settings("b1", "b2", "eps"), _ADAM),
        _arrival_check(2, arrival(_ADAM)),
    ],
    hints=[
        N_("The state holds two moving averages, of g and of g², and both start at zero."),
        N_("Correct each average with its own beta and with t, but store the uncorrected ones."),
        N_("Step 1 should move p by almost exactly eta. eps is added after the root is taken."),
    ],
)

adamw = Exercise(
    "adamw",
    N_("AdamW"),
    points=14,
    probe=probes.moves,
    explain=cases.explain_move,
    checks=_step_checks(
        cases.settings("b1", "b2", "eps", "weight_decay", may_be_zero=["weight_decay"]),
        Case(eta=0.01, steps=PARITY_STEPS),
    ),
    hints=[
        N_("The decay acts on p alone: it never enters the gradient or the averages."),
        N_("Shrink p first, by an amount that depends on eta too, then take Adam's step."),
    ],
)
