"""The LMSs that are known."""

from grader.lms.blackboard import Blackboard
from grader.lms.brightspace import Brightspace
from grader.lms.canvas import Canvas
from grader.lms.interface import Lms
from grader.lms.moodle.files import Moodle

# In the order in which they are tried: Brightspace's sheet has Blackboard's headers too, and
# Canvas's file names are the least distinct.
SYSTEMS = {lms.name: lms for lms in (Moodle(), Brightspace(), Blackboard(), Canvas(), Lms())}
FORMATS = [form for lms in SYSTEMS.values() for form in lms.formats]
