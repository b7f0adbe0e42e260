"""Turns each A2A message into a task, and ends that task in a state that tells the truth."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from a2a.helpers import new_task, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Message, TaskState

from agent.keys import without_keys

MAX_QUESTION_CHARACTERS = 2000
TASKS_AT_ONCE = 8

Ask = Callable[[str], Awaitable[str]]
log = logging.getLogger(__name__)


class Executor(AgentExecutor):
    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self._slots = asyncio.Semaphore(TASKS_AT_ONCE)

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        task, question = _updater(context, event_queue), context.get_user_input()
        await event_queue.enqueue_event(new_task(task.task_id, task.context_id, TaskState.TASK_STATE_SUBMITTED))
        if not question.strip() or len(question) > MAX_QUESTION_CHARACTERS:
            await task.reject(_saying(task, f"Send a question of 1 to {MAX_QUESTION_CHARACTERS} characters, as text."))
        elif self._slots.locked():
            await task.reject(_saying(task, "I am busy with other tasks. Ask again in a moment."))
        else:
            async with self._slots:
                await self._work(task, question)

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        """The SDK has already cancelled `execute`."""
        await _updater(context, event_queue).cancel()

    async def _work(self, task: TaskUpdater, question: str) -> None:
        await task.start_work()
        try:
            answer = (await self._ask(question)).strip()
        except Exception as error:  # Its text is for whoever runs the agent, and may name their services.
            log.error("Task %s failed: %s: %s", task.task_id, type(error).__name__, without_keys(str(error)))
            answer = ""
        if answer:
            await task.add_artifact([new_text_part(without_keys(answer))], name="answer")
            await task.complete()
        else:
            await task.failed(_saying(task, "I could not answer. Try again later."))


def _updater(context: RequestContext, event_queue: EventQueue) -> TaskUpdater:
    return TaskUpdater(event_queue, str(context.task_id), str(context.context_id))


def _saying(task: TaskUpdater, text: str) -> Message:
    return task.new_agent_message([new_text_part(text)])
