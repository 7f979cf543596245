#include "fuzz/harness.hpp"
#include "grammars/capture/gc_record.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/kernel_table.hpp"
#include "grammars/common/quantities.hpp"
#include "grammars/cpu_ops/calls.hpp"
#include "grammars/steps/records.hpp"
#include "grammars/steps/table.hpp"

// GC records, the files beside a capture, names, the quantities of options, and telling formats apart.
void ada::fuzz::try_bytes(std::string_view bytes) {
  gc::parse_records(bytes);
  gc::host_value(bytes, "cntvct");
  capture::parse_table_name(bytes);
  capture::pipe_of_column(bytes);
  capture::type_from_name(bytes);
  parse_count(bytes);
  parse_duration(bytes);
  parse_percent(bytes);
  parse_size(bytes);
  step::sets_up_data_queue(bytes);
  step::PointNames names;
  step::parse_points(bytes, names);
  cpu_op::begins_with_operator(bytes);
  step::has_step_header(bytes);
  capture::starts_like_table(bytes);
}
