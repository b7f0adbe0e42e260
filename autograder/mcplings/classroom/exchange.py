"""Two steps of nbgrader's exchange, made fit for folders that students control."""

import os
import shutil
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from mcplings.classroom.recording import SECRET, TIMESTAMP
from mcplings.classroom.roster import is_student_id


class Collect(ExchangeCollect):
    def init_src(self) -> None:
        super().init_src()
        self.src_records: list[dict[str, str]] = [each for each in self.src_records if self._is_sound(each)]

    def _is_sound(self, record: dict[str, str]) -> bool:
        path = Path(self.inbound_path, record["filename"])
        sound = is_student_id(record["username"]) and path.is_dir() and not path.is_symlink()
        if not sound:
            self.log.warning("Left in the exchange, since it is not a student's folder: %r", record["filename"])
        return sound

    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        """nbgrader follows links, so a link to the solutions would be collected as the solutions."""
        os.makedirs(dest)
        for path in Path(src).iterdir():
            if path.suffix.lower() != ".ipynb" and path.name not in (TIMESTAMP, SECRET):
                continue
            if path.is_symlink() or not path.is_file() or path.stat().st_size > self.coursedir.max_file_size * 1000:
                self.log.warning("Not collected, since it is a link, a device or too large: %r", str(path))
            else:
                shutil.copyfile(path, Path(dest, path.name))


class ReleaseFeedback(ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        """A student's Assignment List asks under the name that their notebook had. Uploads to an LMS have no secret."""
        course, root = self.coursedir, Path(self.coursedir.root)
        excluded = course.student_id_exclude.split(",")
        for secret in root.glob(f"{course.feedback_directory}/{course.student_id}/{course.assignment_id}/{SECRET}"):
            student, lesson_id = secret.parts[-3:-1]
            page, key = secret.with_name(f"{lesson_id}.html"), secret.read_text(encoding="utf-8", errors="replace")
            if student in excluded or not key or not page.is_file():
                continue
            for notebook in (root / course.submitted_directory / student / lesson_id).glob("*.ipynb"):
                shutil.copy(page, Path(self.dest_path, f"{notebook_hash(secret=key, notebook_id=notebook.stem)}.html"))
            self.log.info("Released feedback on %s to %s", lesson_id, student)
