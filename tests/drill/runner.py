"""One drill, from the empty arena to the verdict."""

import time
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from itertools import count
from random import Random

import msgspec

from tests.drill import audit, faults
from tests.drill.cluster import Cluster, StuckError
from tests.drill.organiser import Organiser

_PLAYED = "kind = 'match' AND state = 'done'"
_UNFINISHED = "state IN ('queued', 'running')"
_BATTERED = f"{_UNFINISHED} AND failures > 2"


def plan(kinds, rng):
    """Each kind once a round, as (fault, seconds, turn), without end."""
    turns = count(rng.randrange(6))
    while kinds:
        for kind in rng.sample(kinds, len(kinds)):
            yield kind, rng.uniform(0.2, 2), next(turns)


def run_drill(folder, options):
    """The exit status."""
    known = [kind.__name__ for kind in (*faults.WORKER_FAULTS, *faults.PLATFORM_FAULTS)]
    if unknown := set(options.only or ()) - set(known):
        print(f"There is no fault {min(unknown)}. Choose from {', '.join(known)}.")
        return 2
    logs = options.keep or folder
    logs.mkdir(parents=True, exist_ok=True)
    drill = _Drill(options)
    with Cluster(folder, logs) as cluster:
        try:
            evidence = drill.run(cluster)
        except StuckError as error:
            print(f"FAILED  {error}")
            for log in sorted(logs.glob("*.log")):
                print(f"--- {log.name}", *log.read_text(errors="replace").splitlines()[-8:], sep="\n")
            return 1
    (logs / "evidence.json").write_bytes(msgspec.json.encode(evidence))
    problems = list(audit.problems(evidence))
    drill.say(audit.summary(evidence))
    print("\n".join(f"FAILED  {problem}" for problem in problems) or "Every check holds.")
    return 1 if problems else 0


class _Drill:
    def __init__(self, options):
        self._options, self._began = options, time.monotonic()
        self._applied = []
        self._times = []

    def say(self, text):
        print(f"{time.monotonic() - self._began:6.1f} s  {text}", flush=True)

    def run(self, cluster):
        self._rig, self._organiser = cluster, Organiser(cluster.organiser_token)
        cluster.until("the web server answers", self._organiser.is_served)
        self._organiser.open_the_arena()
        cluster.start_schedulers()
        cluster.until("the bots are built", lambda: not cluster.jobs("kind = 'build' AND state <> 'done'"))
        self._organiser.keep_a_tournament_running()
        self.say("The ladder and a tournament are running.")
        began = time.monotonic()
        self._apply_faults()
        last_faulted_job = self._play_out()
        quarters = Counter(int(4 * (moment - began) / (time.monotonic() - began)) for moment in self._times)
        self.say(f"Faults in each quarter of the drill: {[quarters[number] for number in range(4)]}.")
        return audit.gather(cluster, self._organiser, self._applied, last_faulted_job)

    def _apply_faults(self):
        """In two lanes at once, so that a worker's faults and the platform's overlap."""
        options, rng = self._options, Random(self._options.seed)
        with ThreadPoolExecutor() as pool:
            try:
                running = []
                for kinds in (faults.WORKER_FAULTS, faults.PLATFORM_FAULTS):
                    chosen = [kind for kind in kinds if not options.only or kind.__name__ in options.only]
                    running.append(pool.submit(self._lane, chosen, Random(rng.random())))
                for lane in wait(running, return_when=FIRST_EXCEPTION).done:
                    lane.result()
            except BaseException:
                self._rig.called_off.set()
                raise

    def _is_long_enough(self):
        return len(self._applied) >= self._options.faults and self._rig.jobs(_PLAYED) >= self._options.matches

    def _lane(self, kinds, rng):
        """The faults go on for as long as the drill does."""
        for number, (fault, seconds, turn) in enumerate(plan(kinds, rng)):
            if number >= self._options.rounds * len(kinds) and self._is_long_enough():
                return
            began, context = time.monotonic(), faults.FaultContext(self._rig, self._organiser, seconds, turn)
            if fault in faults.WORKER_FAULTS:
                fault(context)
            else:
                self._rig.until("no job is near its last attempt", lambda: not self._rig.jobs(_BATTERED))
                # Only this lane knows that the API is up.
                self._organiser.keep_a_tournament_running()
                fault(context)
                self._wait_for_recovery()
            self._applied.append(fault.__name__)
            self._times.append(began)
            victim = f" on {context.worker.name}" if fault in faults.WORKER_FAULTS else ""
            took, played = time.monotonic() - began, self._rig.jobs(_PLAYED)
            self.say(
                f"{len(self._applied)}. {fault.__name__}{victim} took {took:.1f} s. {played} matches so far."
            )

    def _wait_for_recovery(self):
        cluster, mended = self._rig, self._rig.now()
        cluster.until(
            "a match is played again", lambda: cluster.jobs(f"{_PLAYED} AND finished_at > %s", mended)
        )

    def _play_out(self):
        """Gives the newest job that can have met a fault."""
        cluster, mended = self._rig, self._rig.now()
        newest = cluster.value("SELECT max(id) FROM jobs_job")
        for name in (worker.name for worker in cluster.workers):
            own = (f"{_PLAYED} AND worker = %s AND finished_at > %s", name, mended)
            cluster.until(f"{name} plays again", lambda own=own: cluster.jobs(*own))
        self.say("Every worker plays again.")
        # Pausing cancels the ladder's queue, which must by then hold no match that has met a fault.
        older = f"{_UNFINISHED} AND id <= %s"
        cluster.until("every match that met a fault is over", lambda: not cluster.jobs(older, newest))
        self._organiser.pause_the_ladder()
        waiting = "state = 'abandoned'"
        cluster.until(
            "the tournament is over", lambda: cluster.jobs(waiting) or self._organiser.tournament_is_over()
        )
        cluster.until("no job is left", lambda: not cluster.jobs(_UNFINISHED))
        stale = "SELECT 1 FROM ladders_season JOIN matches_contest c ON c.id = contest_id"
        cluster.until(
            "the ratings are refitted", lambda: not cluster.rows(f"{stale} AND fitted_revision < revision")
        )
        for service in (cluster.web, *cluster.schedulers, *cluster.workers):
            if service.process.poll() is not None:
                raise StuckError(f"{service.name} has ended by itself.")
        return newest
