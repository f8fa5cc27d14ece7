"""What memos mean for one another: duplicates, splits, over-credits, and what was taken before.

Nothing here depends on a reading, so these findings can be in place before any memo has a result.
"""

from creditqc.policy.cross_memo.compare import Earlier, compare_memos, id_reused
from creditqc.policy.cross_memo.credits import invoice_key

__all__ = ["Earlier", "compare_memos", "id_reused", "invoice_key"]
