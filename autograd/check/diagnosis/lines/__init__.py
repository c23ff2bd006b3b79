"""Finding the wrong line in the user's backward code, and a fix for it.

`watch` compares the code's values with the true pass, which says where to look. `repair` tries
`edits` there. `inquiry` keeps those that hold at fresh points. All of it runs on `copies`.
"""

from autograd.check.diagnosis.lines.inquiry import find_slips
from autograd.check.diagnosis.lines.slip import CodeSlip
from autograd.check.diagnosis.lines.task import Question, Retest, UserCode

__all__ = ["CodeSlip", "Question", "Retest", "UserCode", "find_slips"]
