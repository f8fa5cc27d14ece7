"""C-3. An auditor must be able to see why money was given back, so each line needs its paper."""

from collections.abc import Iterator

from creditqc.domain.claims import UNEVIDENCED
from creditqc.policy.case import Case
from creditqc.policy.checks import State
from creditqc.policy.rules.factors import reasons
from creditqc.policy.rules.rule import HOLDS, REPORTED, Outcome, Proof, Rule
from creditqc.policy.working import Fact


def _test(case: Case) -> Outcome:
    if not case.needs_evidence:
        return HOLDS
    if case.not_in_log:
        logged = {attachment.id for attachment in case.attachments}
        missing = ", ".join(name for name in case.line.evidence or () if name not in logged)
        if not missing:
            return State.ABSENT, "No evidence is filed for this line."
        return State.ABSENT, f"Attachment {missing} is not in the evidence log."
    if case.reason == UNEVIDENCED:
        return State.DISPUTED, "The attachment establishes no reason to credit this invoice."
    if case.line.evidence is None:
        return State.UNKNOWN, "the attachment"
    return REPORTED if case.on_the_analysts_word else HOLDS


def _factors(case: Case) -> Iterator[Fact]:
    yield "Attachments named", ", ".join(case.line.evidence or ()) or "none", case.line.row
    for attachment in case.attachments:
        yield "In the evidence log", attachment.id, attachment.file or attachment.row
    yield from reasons(case)


EVIDENCE = Rule(
    id="C-3",
    title="Evidence",
    verdict="EVIDENCE-MISSING",
    term="evidence-log",
    wording="Evidence missing",
    forfeits=True,
    test=_test,
    factors=_factors,
    proofs=(Proof.ATTACHMENT,),
    telling_row=Case.row_of_the_reason,
)
