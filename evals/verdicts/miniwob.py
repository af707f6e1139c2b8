"""Solves MiniWoB++ tasks with policies that read only Surefoot's replies. Ground truth is the page's reward."""

import asyncio

from evals.apps import miniwob
from evals.verdicts.player import Player
from evals.verdicts.policies import POLICIES
from evals.verdicts.verdict_statistics import VerdictStatistics
from tests.kit import Agent

SEEDS = (1, 2, 3)


async def run_eval(agent: Agent, statistics: VerdictStatistics) -> None:
    tasks, success_count = [task for task in POLICIES if statistics.is_selected(task)], 0
    with miniwob.start_app() as app:
        for task in tasks:
            for seed in SEEDS:
                episode, player = app.create_episode(task, seed), Player(agent)
                await player.start_episode(episode.url)
                try:
                    await POLICIES[task](player)
                except LookupError as error:
                    print(f"{task}: {error!r}"[:1000])
                is_done = await asyncio.to_thread(episode.wait_for_reward) == 1
                statistics.record_task(f"{task}, seed {seed}", player.replies, is_done)
                success_count += is_done
            await statistics.finish_run(agent)
    print(f"full reward: {success_count} of {len(tasks) * len(SEEDS)} episodes of {len(tasks)} tasks")
