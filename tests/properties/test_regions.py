"""Random OpenMP regions and tasks against enumeration: the arrays that are reported are those that are raced on."""

import random
from itertools import combinations, count, product
from typing import NamedTuple

import pytest

import wants

THREADS, COUNT = 4, 80
ARRAYS = "abc"
HEAD = ["#include <omp.h>", "int a[64], b[64], c[64], next(void) __attribute__((pure));", "void f(void) {"]
TESTS = ["t == 0", "t == 1", "t < 2", "t % 2"]
SCHEDULES = {"static, 1": lambda i: i % THREADS, "static, 2": lambda i: i // 2, "static": lambda i: i // 2}


class Event(NamedTuple):
    agent: object  # a thread's number, or a part of the work that any thread may take
    phase: int
    guard: str
    array: str
    index: int
    writes: bool


def access(rng, names):
    name = rng.choice(names)
    index = rng.choice([name, name, name, f"{name} + 1", f"{name} + 8", f"2 * {name}", "0"])
    guard = rng.choice(["", "", "", "", "atomic", "critical(p)", "critical(p)", "critical(q)"])
    return "access", rng.choice(ARRAYS), index, rng.random() < 0.5, guard


def statements(rng, names, depth=0):
    for _ in range(rng.randint(2, 4)):
        kind = rng.choice(["access", "access", "barrier", "barrier", "if", "single", "masked", "for", "for", "repeat"])
        if kind == "access":
            yield access(rng, names)
        elif kind == "repeat" and not depth:
            yield kind, list(statements(rng, [*names, "t + k"], 1))
        elif kind == "if":
            yield kind, rng.choice(TESTS), access(rng, names)
        elif kind in ("single", "masked"):
            yield kind, kind == "masked" or rng.random() < 0.5, access(rng, ["1", "2"])
        elif kind == "for":
            one = "access", rng.choice(ARRAYS), rng.choice(["i", "i", "i + 1", "7 - i"]), rng.random() < 0.5, ""
            yield kind, rng.random() < 0.6, rng.choice([*SCHEDULES, "dynamic"]), one
        else:
            yield ("barrier",)


def lines(statement):
    match statement:
        case "access", array, index, writes, guard:
            pragma = [f"#pragma omp {guard}{' read' * (guard == 'atomic' and not writes)}"] * bool(guard)
            return [*pragma, f"{array}[{index}] += t + 1;" if writes else f"v = {array}[{index}];"]
        case "repeat", body:
            return ["for (int k = 0; k < 2; k++) {", *(line for each in body for line in lines(each)), "}"]
        case "if", test, body:
            return [f"if ({test}) {{", *lines(body), "}"]
        case "for", nowait, schedule, body:
            head = f"#pragma omp for schedule({schedule}){' nowait' * nowait}"
            return [head, "for (int i = 0; i < 8; i++) {", *lines(body), "}"]
        case kind, nowait, body:
            return [f"#pragma omp {kind}{' nowait' * (nowait and kind == 'single')}", "{", *lines(body), "}"]
    return ["#pragma omp barrier"]


def raced_in_region(body):
    events, parts, phase = [], count(), 0

    def touch(statement, agent, **values):
        _, array, index, writes, guard = statement
        events.append(Event(agent, phase, guard, array, eval(index, {}, values), writes))

    def run(statement, k):
        nonlocal phase
        match statement:
            case "access", *_:
                for t in range(THREADS):
                    touch(statement, t, t=t, k=k)
            case "repeat", inner:
                for k, each in product(range(2), inner):
                    run(each, k)
            case "if", test, inner:
                for t in (t for t in range(THREADS) if eval(test, {"t": t})):
                    touch(inner, t, t=t, k=k)
            case "for", nowait, schedule, inner:
                for i in range(8):
                    touch(inner, SCHEDULES[schedule](i) if schedule in SCHEDULES else ("part", next(parts)), i=i)
                phase += not nowait
            case kind, nowait, inner:
                touch(inner, 0 if kind == "masked" else ("part", next(parts)))
                phase += not nowait
            case _:
                phase += 1

    for statement in body:
        run(statement, 0)
    return {
        one.array
        for one, other in combinations(events, 2)
        if (one.phase, one.array, one.index) == (other.phase, other.array, other.index) and one.agent != other.agent
        if (one.writes or other.writes) and not (one.guard and one.guard == other.guard)
    }


def region(seed):
    body = list(statements(random.Random(seed), ["t"]))
    start = [f"#pragma omp parallel num_threads({THREADS})", "{", "int t = omp_get_thread_num(), v;"]
    return [*start, *(line for each in body for line in lines(each)), "}"], raced_in_region(body)


class TaskProgram:
    """Writes tasks, and builds their happens-before relation. A point is the set of the accesses that precede it."""

    def __init__(self, seed):
        self.rng, self.lines, self.accesses = random.Random(seed), [], []
        self.block(frozenset(), [], 0)

    def block(self, now, children, depth):
        """Returns the point at its end, and the one at which all its descendants are complete."""
        rng, done = self.rng, frozenset()
        for _ in range(rng.randint(1, 2) if depth else rng.randint(3, 6)):
            kind = rng.choice(["access", "task", "task", "task", "taskwait", "taskgroup"][: 6 - 5 * (depth > 1)])
            if kind == "access" or (depth and rng.random() < 0.6):
                array, writes = rng.choice(ARRAYS), rng.random() < 0.6
                self.lines.append(f"{array}[0] += next();" if writes else f"{{ int v = {array}[0]; }}")
                self.accesses.append((array, writes, now))
                now |= {len(self.accesses) - 1}
            elif kind == "taskwait":
                self.lines.append("#pragma omp taskwait")
                now = now.union(*(end for _, end in children))
            elif kind == "taskgroup":
                self.lines += "#pragma omp taskgroup", "{"
                now = frozenset.union(*self.block(now, children, depth + 1))
                self.lines.append("}")
            else:
                done |= self.task(now, children, depth)
        return now, done

    def task(self, now, children, depth):
        items = {each: self.rng.choice(["in", "inout"]) for each in ARRAYS if self.rng.random() < 0.4}
        self.lines += " ".join(["#pragma omp task", *(f"depend({b} : {a}[0])" for a, b in items.items())]), "{"
        for theirs, end in children:
            if any("inout" in (items[each], theirs[each]) for each in items.keys() & theirs.keys()):
                now |= end
        end, done = self.block(now, [], depth + 1)
        self.lines.append("}")
        children.append((items, end))
        return end | done

    def raced(self):
        pairs = combinations(enumerate(self.accesses), 2)
        return {a[0] for (at, a), (_, b) in pairs if a[0] == b[0] and (a[1] or b[1]) and at not in b[2]}


def tasks(seed):
    program = TaskProgram(seed)
    return ["#pragma omp parallel", "#pragma omp single", "{", *program.lines, "}"], program.raced()


@pytest.mark.parametrize("make", [region, tasks])
def test_the_arrays_reported_are_those_raced_on(make):
    made = {f"{seed}.c": make(seed) for seed in range(COUNT)}
    texts = {name: "\n".join([*HEAD, *body, "}", ""]) for name, (body, _) in made.items()}
    findings = wants.ask("check", texts, "--select", "data-race,incomplete-analysis")
    for name, (_, raced) in made.items():
        assert {each["severity"] for each in findings[name]} <= {"error"}, texts[name]
        assert {each["message"].split("`")[1] for each in findings[name]} == raced, texts[name]
    assert COUNT / 10 < sum(bool(raced) for _, raced in made.values()) < COUNT * 0.9
