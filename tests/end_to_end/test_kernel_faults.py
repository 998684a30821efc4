"""The overruns, races and other faults that `inspect` finds, and the sound code that it leaves."""

from small_jobs import FIRST_LINE, SmallJobTest, named

TILE = ("__local float tile[64];", "tile[lane] = x[i];")
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
COUNTS = "__global int* counts = (__global int*)y;"
LONG_LOOP = "for (int k = 0; k < 100000; ++k)"


class FaultTest(SmallJobTest):
    def assert_fault(self, code, body, lines, evidence, **job):
        """`lines` count from the first of the body."""
        with self.subTest(body):
            result = self.inspect(*body, exit_code=1, **job)
            self.assertEqual(named(result)[0], (code, [FIRST_LINE + line for line in lines]))
            self.assertIn(evidence, result["findings"][0]["evidence"])

    def assert_sound(self, body, **job):
        with self.subTest(body):
            self.assertEqual(self.counts(*body, **job)["faults"], [])


class Overruns(FaultTest):
    def assert_overrun(self, body, line, evidence, n=2**18):
        self.assert_fault("out-of-bounds", body, [line], evidence, n=n, x_count="n")

    def test_each_kind_of_array_is_named_with_the_line(self):
        self.assert_overrun(["y[i] = x[i + 1];"], 0, "Work-item 262143 reads element 262144 of `x`")
        self.assert_overrun(["y[i - 1] = x[i];"], 0, "Work-item 0 writes element -1 of `y`")
        self.assert_overrun(["__local float tile[63];", "tile[lane] = 1;", BARRIER,
                             "y[i] = tile[0];"], 1, "writes element 63 of `tile`")
        self.assert_overrun(["float own[4] = {0};", "own[i % 5] = 1;", "y[i] = own[n % 3];"],
                            1, "of `own`")

    def test_one_that_an_optimiser_would_delete_is_found(self):
        for array in ("float weights[3] = {1, 2, 1};", "__constant float weights[3] = {1, 2, 1};"):
            self.assert_overrun([array, "for (int k = 0; k <= 3; ++k) y[i] += weights[k];"],
                                1, "reads element 3 of `weights`")

    def test_one_at_the_end_of_a_loop_too_long_to_run_is_found(self):
        self.assert_overrun(["for (int k = 0; k <= n; ++k) y[i] += x[k];"], 0, "element 262144")
        self.assert_overrun(["for (int k = 0; k < n; ++k) y[i] += x[k + (int)(9 * x[i])];"],
                            0, "of `x`")

    def test_one_in_a_single_work_item_of_a_large_launch_is_found(self):
        self.assert_overrun(["y[i] = x[i == 123456 ? n : i];"], 0, "Work-item 123456 reads")

    def test_one_in_the_last_of_many_passes_is_found(self):
        job = self.write_job("y[i] = x[i + n];", x_count="n + 98",
                             more='[repeat]\ntimes = 100\nindex = "step"\n')
        job.write_text(job.read_text().replace("int(n)", "int(step)"))
        result = self.measure("inspect", job, "--quick", exit_code=1)
        self.assertEqual(named(result)[0], ("out-of-bounds", [FIRST_LINE]))

    def test_a_value_that_a_shortened_loop_left_false_gives_none(self):
        self.assert_sound(["int evens = 0;", LONG_LOOP + " if (k % 2 == 0) ++evens;",
                           "y[i] = x[i + evens - 50000];"], x_count="n")

    def test_a_kernel_that_is_written_for_its_own_size_has_none_at_a_small_one(self):
        self.assert_sound(["y[i] = x[i % 512 * 512 + i / 512];"], n=2**18, x_count="n")


class Races(FaultTest):
    def assert_race(self, body, lines, evidence, **job):
        self.assert_fault("data-race", body, lines, evidence, **job)

    def test_plain_races_are_named_with_their_lines(self):
        self.assert_race([*TILE, "y[i] = tile[63 - lane];"], [1, 2], "no barrier between")
        self.assert_race(["y[0] += x[i];"], [0], "element 0 of `y`")
        self.assert_race(["if (lane == 0) y[0] += x[i];"], [0], "different work-groups")

    def test_a_plain_access_races_with_an_atomic_one(self):
        self.assert_race([COUNTS, "atomic_inc(counts + i / 64);",
                          "if (i == 9) counts[9] = counts[0];"], [1, 2], "atomically changes", n=64)
        self.assert_race([COUNTS, "if (i == 0) counts[0] = 0;", "atomic_inc(counts);"],
                         [1, 2], "atomically changes")

    def test_a_written_zero_races(self):
        self.assert_race(["__local float sum;", "if (lane == 0) sum = 0;",
                          "if (lane == 63) y[i] = sum;"], [1, 2], "element 0 of `sum`")
        self.assert_race(["y[i] = 2 * y[i ^ 1];"], [0], "of `y`")

    def test_bytes_of_one_word_race_one_by_one(self):
        self.assert_race(["__local char marks[64];", "marks[lane] = lane + 1;",
                          "if (lane == 63) y[i] = marks[0];"], [1, 2], "element 0 of `marks`")

    def test_a_barrier_orders_only_the_memory_that_its_flags_name(self):
        self.assert_race([*TILE, "barrier(CLK_GLOBAL_MEM_FENCE);", "y[i] = tile[63 - lane];"],
                         [1, 3], "has the flag CLK_LOCAL_MEM_FENCE")
        self.assert_race(["y[i] = x[i];", BARRIER, "if (lane == 0) y[i] += y[i + 1];"],
                         [0, 2], "has the flag CLK_GLOBAL_MEM_FENCE")

    def test_one_between_distant_groups_of_a_large_launch_is_found(self):
        self.assert_race(["y[i] = x[i] + (i + 1024 < n ? y[i + 1024] : 0);"], [0],
                         "different work-groups", n=2**22, x_count="n")

    def test_one_that_no_sample_meets_is_found_at_a_small_size(self):
        self.assert_race(["y[i] += x[i];", "if (i == n / 3) y[n / 5] = 1;"], [0, 1],
                         "in a whole run at n = ", n=2**22, x_count="n")

    def test_one_after_a_loop_too_long_to_run_is_found(self):
        self.assert_race(["float v = x[i];", LONG_LOOP + " v += 1;", "y[i / 2] = v;"], [2], "`y`")

    def test_what_is_no_race_is_not_called_one(self):
        for body in (
                [*TILE, BARRIER, "y[i] = tile[63 - lane];"],
                ["if (x[i] > 0.5f) y[0] = 1;"],
                ["((__global char*)y)[i] = i;"],
                [COUNTS, "atomic_inc(counts);"],
                [COUNTS, "if (i > *counts) atomic_max(counts, i);"],
                [COUNTS, "int old;", "do old = *counts;",
                 "while (atomic_cmpxchg(counts, old, as_int(as_float(old) + x[i])) != old);"],
                ["__local int shared;", "shared = n;", "y[i] = shared;"],
                ["__global float2* pairs = (__global float2*)y;",
                 "if (i % 2) pairs[i / 2].y += 1; else pairs[i / 2].x += 2;"],
                [TILE[0], "tile[lane] = y[i];", BARRIER, "y[i ^ 63] = tile[lane] + x[i];"],
                ["y[i] = x[i];", "mem_fence(CLK_GLOBAL_MEM_FENCE);", BARRIER,
                 "if (lane == 0) y[i] += y[i + 1];"]):
            self.assert_sound(body, n=256)

    def test_a_read_that_an_optimiser_would_move_out_of_its_branch_is_none(self):
        self.assert_sound(["__local float note[1];", "float kept[1];",
                           "for (int k = 0; k < 2; ++k) if (lane == 0) note[0] = x[i + k];",
                           "if (lane == 0) kept[0] = note[0];", "if (lane == 0) y[i] = kept[0];"])


class GroupCalls(FaultTest):
    @staticmethod
    def copy_in(count):
        return (TILE[0], f"event_t e = async_work_group_copy(tile, x + i - lane, {count}, 0);",
                "wait_group_events(1, &e);", "y[i] = tile[63 - lane];")

    def test_a_copy_by_the_whole_group_is_counted_and_checked(self):
        self.assertEqual(self.counts(*self.copy_in(64))["bytes"], 2 * 4 * 1024)
        self.assert_fault("out-of-bounds", self.copy_in(65), [1], "element 64 of `tile`")

    def test_a_copy_needs_a_barrier_before_it_and_a_wait_after_it(self):
        copy = "event_t e = async_work_group_copy(y + i - lane, tile, 64, 0);"
        wait = "wait_group_events(1, &e);"
        self.assert_sound([*TILE, BARRIER, copy, wait])
        self.assert_fault("unawaited-copy", [*TILE, BARRIER, copy], [3], "no wait_group_events")
        self.assert_fault("data-race", [*TILE, copy, wait], [1, 2], "a work-group's copy reads it")

    def test_a_barrier_that_some_work_items_miss_is_named(self):
        self.assert_fault("split-barrier", ["if (i > 1000) return;", *TILE, BARRIER,
                                            "y[i] = tile[0];"], [3], "41 of the 64")
