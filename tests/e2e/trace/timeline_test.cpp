#include "tests/e2e/batch/batch_site.hpp"
#include "tests/support/perfetto.hpp"

namespace ada::test {
namespace {

Strings slices_in(const Path& trace) {
  Strings slices;
  for (const NativeTrace::Slice& slice : parse_perfetto(read_file(trace)).slices)
    slices.push_back(slice.track + " " + slice.name + " " + std::to_string(slice.start - GeLog::epoch));
  return slices;
}

}  // namespace

TEST_CASE("timeline puts logs and ranks on one clock") {
  const Site site;
  site.write("logs/acl.log",
             GeLog().span("A", "OpExecute", 10, 90).dump() + GeLog().span("A", "OpExecute", 200, 290).dump());
  site.write("logs/ge_profiling_7.txt", GeLog().span("B", "Execute", 20, 80).dump());
  site.write("logs/others.log", labelled("[rank3]:", GeLog().span("C", "Tiling", 5, 30).dump()));
  site.write("logs/notes.txt", "hello\n");
  CHECK(contains(site.succeed({"timeline", "logs", "-o", "new/t.pftrace"}),
                 "4 spans from 4 dumps of 3 inputs"));
  CHECK(slices_in(site / "new/t.pftrace") == Strings{"rank 3 (others.log): Host CPU/Thread 1 [C]@[Tiling] 5",
                                                     "acl.log: Host CPU/Thread 1 [A]@[OpExecute] 10",
                                                     "ge_profiling_7.txt: Host CPU/Thread 1 [B]@[Execute] 20",
                                                     "acl.log: Host CPU/Thread 1 [A]@[OpExecute] 200"});
  CHECK(list_files(site / "logs").size() == 4);

  site.shell("$ADA_PA timeline logs -o some.pftrace.gz --op=B -j3 && gunzip some.pftrace.gz");
  CHECK(slices_in(site / "some.pftrace").size() == 1);
}

TEST_CASE("timeline titles the inputs of a job by their rank alone") {
  const Site site;
  for (const std::string rank : {"0", "1"})
    site.write("job/cpu_op_execute_timestamp_" + rank + ".txt", "A;HostCpuOps;1,1 ");
  CHECK(contains(site.succeed({"timeline", "job", "-o", "t.pftrace"}), "2 spans"));
  CHECK(parse_perfetto(read_file(site / "t.pftrace")).tracks.back() == "rank 1: Host CPU/Worker 0");
}

TEST_CASE("timeline writes nothing if an input is bad, and never over an input") {
  const Site site;
  site.write("a.log", step_dump(0));
  CHECK(site.run({"timeline", "a.log", "absent.log", "-o", "t.pftrace"}).status == 1);
  CHECK(site.run({"timeline", "a.log", "-o", "./a.log"}).status == 2);
  CHECK(site.run({"timeline", "a.log"}).status == 2);
  CHECK(site.reports(".") == Site::Files{{"a.log", step_dump(0)}});
}

}  // namespace ada::test
