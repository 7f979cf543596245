#include "grammars/capture/raw/codes.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace ada::capture::raw {
namespace {

std::string_view name_at(std::uint32_t index, std::initializer_list<std::string_view> names) {
  return index < names.size() ? names.begin()[index] : std::string_view();
}

template <class Key>
std::string_view name_for(Key key, std::initializer_list<std::pair<Key, std::string_view>> names) {
  const auto* found = std::ranges::find(names, key, &std::pair<Key, std::string_view>::first);
  return found == names.end() ? std::string_view() : found->second;
}

}  // namespace

// clang-format off
std::string_view core_name(std::uint32_t code) {
  return name_at(code, {"AI_CORE", "AI_CPU", "AI_VECTOR_CORE", "WRITE_BACK", "MIX_AIC", "MIX_AIV", "FFTS_PLUS",
                        "DSA_SQE", "DVPP", "COMMUNICATION", "FUSION", "INVALID"});
}

std::string_view queue_type_name(std::uint32_t code) {
  return name_at(code, {"AI_CORE", "AI_CPU", "AIV_SQE", "PLACE_HOLDER_SQE", "EVENT_RECORD_SQE", "EVENT_WAIT_SQE",
                        "NOTIFY_RECORD_SQE", "NOTIFY_WAIT_SQE", "WRITE_VALUE_SQE", "VQ6_SQE", "TOF_SQE", "SDMA_SQE",
                        "VPC_SQE", "JPEGE_SQE", "JPEGD_SQE", "DSA_SQE", "ROCCE_SQE", "PCIE_DMA_SQE", "HOST_CPU_SQE",
                        "CDQM_SQE", "C_CORE_SQE"});
}

std::string_view sub_task_type_name(std::uint32_t code) {
  return name_at(code, {"AIC", "AIV", "", "Notify Wait", "Notify Record", "Write Value", "MIX_AIC", "MIX_AIV", "SDMA",
                        "Data Context", "Invalidate Data Context", "Writeback Data Context", "AI_CPU",
                        "Load Context", "", "DSA"});
}

std::string_view tensor_type_name(std::uint32_t code) {
  constexpr std::uint32_t first_of_mindspore = 230;
  if (code == 0xFFFF'FFFF) return "UNDEFINED";
  if (code >= first_of_mindspore) {
    return name_at(code - first_of_mindspore,
                   {"BOOL_", "INT_", "INT8_", "INT16_", "INT32_", "INT64_", "UINT_", "UINT8_", "UINT16_", "UINT32_",
                    "UINT64_", "FLOAT_", "FLOAT16_", "FLOAT32_", "FLOAT64_", "COMPLEX_"});
  }
  return name_at(code, {"FLOAT", "FLOAT16", "INT8", "INT32", "UINT8", "", "INT16", "UINT16", "UINT32", "INT64",
                        "UINT64", "DOUBLE", "BOOL", "STRING", "DUAL_SUB_INT8", "DUAL_SUB_UINT8", "COMPLEX64",
                        "COMPLEX128", "QINT8", "QINT16", "QINT32", "QUINT8", "QUINT16", "RESOURCE", "STRING_REF",
                        "DUAL", "DT_VARIANT", "DT_BF16", "DT_UNDEFINED", "DT_INT4", "DT_UINT1", "DT_INT2", "DT_UINT2",
                        "DT_COMPLEX32", "DT_HIFLOAT8", "DT_FLOAT8_E5M2", "DT_FLOAT8_E4M3FN", "DT_FLOAT8_E8M0",
                        "DT_FLOAT6_E3M2", "DT_FLOAT6_E2M3", "DT_FLOAT4_E2M1", "DT_FLOAT4_E1M2"});
}

std::string_view tensor_format_name(std::uint32_t code) {
  constexpr std::uint32_t first_of_mindspore = 200;
  if (code >= first_of_mindspore) {
    return name_at(code - first_of_mindspore,
                   {"UNKNOWN_", "DEFAULT_", "NC1KHKWHWC0_", "ND_", "NCHW_", "NHWC_", "HWCN_", "NC1HWC0_",
                    "FRAC_Z_", "C1HWNCOC0_", "FRAC_NZ_", "NC1HWC0_C04_", "FRACTAL_Z_C04_", "NDHWC_",
                    "FRACTAL_ZN_LSTM_", "FRACTAL_ZN_RNN_", "ND_RNN_BIAS_", "NDC1HWC0_", "NCDHW_",
                    "FRACTAL_Z_3D_", "DHWNC_", "DHWCN_"});
  }
  return name_at(code, {"NCHW", "NHWC", "ND", "NC1HWC0", "FRACTAL_Z", "NC1C0HWPAD", "NHWC1C0", "FSR_NCHW",
                        "FRACTAL_DECONV", "C1HWNC0", "FRACTAL_DECONV_TRANSPOSE",
                        "FRACTAL_DECONV_SP_STRIDE_TRANS", "NC1HWC0_C04", "FRACTAL_Z_C04", "CHWN",
                        "FRACTAL_DECONV_SP_STRIDE8_TRANS", "HWCN", "NC1KHKWHWC0", "BN_WEIGHT",
                        "FILTER_HWCK", "HASHTABLE_LOOKUP_LOOKUPS", "HASHTABLE_LOOKUP_KEYS",
                        "HASHTABLE_LOOKUP_VALUE", "HASHTABLE_LOOKUP_OUTPUT", "HASHTABLE_LOOKUP_HITS",
                        "C1HWNCoC0", "MD", "NDHWC", "FRACTAL_ZZ", "FRACTAL_NZ", "NCDHW", "DHWCN",
                        "NDC1HWC0", "FRACTAL_Z_3D", "CN", "NC", "DHWNC", "FRACTAL_Z_3D_TRANSPOSE",
                        "FRACTAL_ZN_LSTM", "FRACTAL_Z_G", "RESERVED", "ALL", "NULL", "ND_RNN_BIAS",
                        "FRACTAL_ZN_RNN", "END", "", "NCL", "FRACTAL_Z_WINO", "C1HWC0", "FRACTAL_NZ_C0_16",
                        "FRACTAL_NZ_C0_32", "FRACTAL_NZ_C0_2", "FRACTAL_NZ_C0_4", "FRACTAL_NZ_C0_8"});
}

std::string_view collective_type_name(std::uint32_t code) {
  return name_at(code, {"INT8", "INT16", "INT32", "FP16", "FP32", "INT64", "UINT64", "UINT8", "UINT16", "UINT32",
                        "FP64", "BFP16", "INT128", "", "HIF8", "FP8E4M3", "FP8E5M2", "FP8E8M0"});
}

std::string_view link_name(std::uint32_t code) {
  return name_at(code, {"LOCAL", "HCCS", "PCIE", "ROCE", "SIO", "HCCS", "STANDARD_ROCE", "UB", "UBoE"});
}

std::string_view core_of_runtime_type(std::string_view type) {
  return name_for(type, {{"KERNEL_AICORE", "AI_CORE"}, {"KERNEL_AICPU", "AI_CPU"}, {"KERNEL_AIVEC", "AI_VECTOR_CORE"},
                         {"KERNEL_SIMT", "AI_VECTOR_CORE"}, {"KERNEL_MIX_AIC", "MIX_AIC"},
                         {"KERNEL_MIX_AIV", "MIX_AIV"}});
}

std::string_view pipe_of_event(std::uint32_t event) {
  return name_for(event, {{0x8, "vec"}, {0x12C, "vec"}, {0xA, "mac"}, {0x49, "mac"}, {0x4A, "mac"}, {0x416, "mac"},
                          {0x417, "mac"}, {0x9, "scalar"}, {0xB, "mte1"}, {0x302, "mte1"}, {0xC, "mte2"},
                          {0xD, "mte3"}, {0x303, "fixpipe"}});
}

std::string_view chip_name(std::int64_t platform) {
  return name_for(platform, {{0, "Ascend 310"}, {1, "Ascend 910A"}, {4, "Ascend 310P"}, {5, "Atlas A2 or A3"},
                             {7, "Ascend 310B"}, {15, "Ascend 950 or later"}, {16, "Ascend 950 or later"}});
}
// clang-format on

}  // namespace ada::capture::raw
