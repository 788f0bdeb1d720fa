"""Indexing one file as a task that writes nothing to the library, so that it can run on any thread or machine."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from seehear.context import Call, calling, current_call
from seehear.errors import SeehearError
from seehear.search.db.rows import Contents, IndexEntry
from seehear.search.extractors import IndexOptions
from seehear.search.library.entries import make_entry
from seehear.search.library.extraction import Extraction, extract_file
from seehear.search.loaded_models import NOT_LOADED, EmbeddingModel


@dataclass(frozen=True)
class FileTask:
    """A file to index. `earlier` is what the library holds at its location, or else of a copy."""

    location: str
    key: str
    options: IndexOptions
    earlier: Contents | None


@dataclass(frozen=True)
class IndexedSource:
    """A source that is ready to be stored. `failures` says why a kind that was asked for is not in it."""

    entry: IndexEntry
    failures: tuple[str, ...]


TaskOutcome = tuple[FileTask, IndexedSource | Exception]
FindModel = Callable[[], EmbeddingModel]


def run_task(task: FileTask, find_model: FindModel) -> IndexedSource | Exception:
    """Index a file, and return rather than raise what can go wrong with it."""
    try:
        return index_extraction(
            extract_file(task.location, task.key, task.options, task.earlier), task.earlier, find_model
        )
    except (SeehearError, OSError) as error:
        return error


def index_extraction(extraction: Extraction, earlier: Contents | None, find_model: FindModel) -> IndexedSource:
    """Make the entry of a source. The sentence model is fetched only for a source that has words."""
    contents = extraction.contents
    contents = replace(contents, medium=replace(contents.medium, stored_at=0))
    return IndexedSource(
        make_entry(contents, find_model() if contents.lines else NOT_LOADED, earlier), extraction.failures
    )


def run_on_threads(tasks: Iterable[FileTask], find_model: FindModel, workers: int) -> Iterator[TaskOutcome]:
    """Run short tasks side by side, and yield their outcomes in order. They report no progress of their own."""
    outer = current_call()

    def run(task: FileTask) -> TaskOutcome:
        call = Call(outer.caller)
        call.settings = outer.settings
        with calling(call):
            return task, run_task(task, find_model)

    running: deque[Future[TaskOutcome]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for task in tasks:
            running.append(pool.submit(run, task))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
