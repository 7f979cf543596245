#include "fuzz/harness.hpp"
#include "grammars/gc_record.hpp"
#include "grammars/kernel_names.hpp"
#include "grammars/quantities.hpp"
#include "grammars/step_records.hpp"

// GC records, the files beside a capture, names, and the quantities of options.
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
}
