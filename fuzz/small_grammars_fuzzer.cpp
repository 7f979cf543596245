#include "fuzz/harness.hpp"
#include "grammars/cpu_op_runs.hpp"
#include "grammars/gc_record.hpp"
#include "grammars/kernel_names.hpp"
#include "grammars/kernel_table.hpp"
#include "grammars/quantities.hpp"
#include "grammars/step_csv.hpp"
#include "grammars/step_records.hpp"

// GC records, the files beside a capture, names, the quantities of options, and telling formats apart.
void ada::fuzz::try_bytes(std::string_view bytes) {
  gc::parse_records(bytes);
  gc::host_value(bytes, "cntvct");
  kernel::parse_table_name(bytes);
  kernel::pipe_of_column(bytes);
  kernel::type_from_name(bytes);
  parse_count(bytes);
  parse_duration(bytes);
  parse_percent(bytes);
  parse_size(bytes);
  step::sets_up_data_queue(bytes);
  step::PointNames names;
  step::parse_points(bytes, names);
  cpu_op::begins_with_operator(bytes);
  step::has_step_header(bytes);
  kernel::starts_like_table(bytes);
}
