"""The way in, for the command and for `encrypt_file`."""

import os

from .files import change_file
from .folders import change_folder
from .report import Report, Summary
from .request import Request


def run(request: Request, report: Report) -> Summary:
    if request.source != "-" and os.path.isdir(request.source):
        change_folder(request, report)
    else:
        change_file(request, report)
    return report.summary(request.command)
