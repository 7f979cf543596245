#pragma once

#include <sqlite3.h>

#include <string>

#include "tests/support/support.hpp"

namespace ada::test {

// Two kernels on device 3 with a gap from 20 to 100 µs, and a collective. The columns are those of later
// releases.
inline constexpr const char* made_database = R"sql(
create table STRING_IDS(id integer primary key, value text);
insert into STRING_IDS values (1, 'aten::add'), (2, 'Enqueue'), (3, 'Dequeue@aclnnAdd'), (4, 'launch'), (5, 'Add1'), (6, 'Add'),
  (7, 'AI_CORE'), (8, '/x/torch/a.py(1): f'), (9, '/srv/run.py(7): main'), (10, 'hcom_allReduce__1_0_1'), (11, 'dp'),
  (12, 'Notify_Wait'), (13, 'RDMASend'), (14, 'aic_mac_ratio'), (15, '"8,8"'), (16, 'PTA'), (17, '/srv/run.py(20): <module>');
create table ENUM_API_TYPE(id, name);
insert into ENUM_API_TYPE values (1, 'op'), (2, 'queue');
create table ENUM_HCCL_DATA_TYPE(id, name);
insert into ENUM_HCCL_DATA_TYPE values (3, 'FP16');
create table RANK_DEVICE_MAP(rankId, deviceId);
insert into RANK_DEVICE_MAP values (11, 3);
create table STEP_TIME(id, startNs, endNs);
insert into STEP_TIME values (4, 0, 300000);
create table PYTORCH_CALLCHAINS(id, stack, stackDepth);
insert into PYTORCH_CALLCHAINS values (0, 17, 2), (0, 8, 0), (0, 9, 1);
create table CONNECTION_IDS(id, connectionId);
insert into CONNECTION_IDS values (0, 77), (1, 77);
create table PYTORCH_API(startNs text, endNs text, globalTid, connectionId, name, callchainId, type);
insert into PYTORCH_API values (10000, 60000, (9 << 32) + 1, null, 1, 0, 1), (50000, 51000, (9 << 32) + 1, 0, 2, null, 2),
  (50000, 95000, (9 << 32) + 2, 1, 3, null, 2);
create table CANN_API(startNs, endNs, globalTid, connectionId integer primary key, name);
insert into CANN_API values (90000, 92000, (9 << 32) + 2, 5000000000, 4);
create table COMPUTE_TASK_INFO(name, globalTaskId, blockNum, taskType, opType, inputShapes);
insert into COMPUTE_TASK_INFO values (5, 0, 8, 7, 6, 15), (5, 1, 8, 7, 6, 15);
create table TASK_PMU_INFO(globalTaskId, name, value);
insert into TASK_PMU_INFO values (0, 14, 0.5), (1, 14, 0.75);
create table COMMUNICATION_OP(opName, startNs, endNs, connectionId, groupName, deviceId, count, dataType);
insert into COMMUNICATION_OP values (10, 110000, 210000, null, 11, 3, 50000, 3);
create table COMMUNICATION_TASK_INFO(globalTaskId, taskType, planeId, groupName, dstRank);
insert into COMMUNICATION_TASK_INFO values (2, 12, 0, 11, 6), (3, 13, 0, 11, 6);
create table TASK(startNs, endNs, deviceId, connectionId, globalTaskId, streamId);
insert into TASK values (10000, 20000, 3, 1, 0, 2), (100000, 110000, 3, 5000000000, 1, 2), (110000, 200000, 3, -1, 2, 4), (200000, 210000, 3, -1, 3, 4);
create table MEMORY_RECORD(component, time_stamp, total_allocated, total_reserved, device_id);
insert into MEMORY_RECORD values (16, 15000, 2048, 4096, 3);
)sql";

inline Path write_database(const Path& path, const std::string& sql) {
  sqlite3* database = nullptr;
  sqlite3_open(write_file(path, "").c_str(), &database);
  CHECK(sqlite3_exec(database, ("pragma synchronous = off;" + sql).c_str(), nullptr, nullptr, nullptr) ==
        SQLITE_OK);
  sqlite3_close(database);
  return path;
}

}  // namespace ada::test
