#include "grammars/ge/events.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <string>

namespace ada::ge {
namespace {

constexpr auto rules = std::to_array<PhaseRule>({
    {Phase::wait,
     "SyncStream StreamSync rtStreamSync rtEventSync RtEventSync RtEventSychronize *Synchronize* "
     "WaitForPrepareDone InferShapeWait*"},
    {Phase::compile,
     "AclBuildOpModel AclLoadSingleOp FuzzCompileOp *CompileCache SelectBin RegisterBin Sink*Bin* GenTask "
     "CalcRuningParam BuildGraph ModelLoad DavinciModelCreate*"},
    {Phase::memory,
     "Alloc* Free* AclRtMalloc AclRtFree *Allocator* Calc*TensorSize* Calc*Copy*Sizes *WorkSpaceSize "
     "*WorkspaceSize RecycleFftsMems AccessMemCrossStream BuildTensor* BuildRefTensor Split*Tensor "
     "SplitTensor* AssignWeightMemory GetOrCreateWeightMem CreateMemAssigner NodeMemParaAssign"},
    {Phase::copy,
     "Copy* *CopyH2D *CopyFlow* PrepareCopyInputs InputCopy OutputCopy *H2DCopy* *ArgsCopy AclRtMemcpy* "
     "DeviceToHost GetHostSummary MakeSureTensorAt* EnsureTensorAtOutMemory SinkWeightData"},
    {Phase::tiling, "*Tiling*"},
    {Phase::launch, "ExecuteCustomOp*"},
    {Phase::shape, "*Shape* CallInferFunc"},
    {Phase::launch,
     "*Launch* AclExecuteAsync DavinciModelExecute kRtModelExecute ExecuteOpFunc ExecuteOpPrepare "
     "Npu*Float*Status *SendEvents *WaitEvents AclRtRecordEvent AclRtStreamWaitEvent *EventCreate*Record"},
    {Phase::launch,
     "Atomic *UpdateContext FFTSUpdate*Args Build*Args* InitCmoArgs NpuGetFloatStatusArgs *AndPref* "
     "UpdateAicpuIoAddr UpdateSqeArg PrepareHcomKernel"},
});

constexpr auto roles = std::to_array<std::pair<std::string_view, EventRole>>({
    {"[Execute]", EventRole::execute},
    {"[SyncStream]", EventRole::sync},
    {"[LaunchKernelWithFlag]", EventRole::aicore_launch},
    {"[LaunchKernelWithHandle]", EventRole::aicore_launch},
    {"[LaunchMixKernelWithFlag]", EventRole::aicore_launch},
    {"[LaunchMixKernelWithHandle]", EventRole::aicore_launch},
    {"[AtomicLaunchKernelWithFlag]", EventRole::atomic_launch},
    {"[AtomicLaunchKernelWithHandle]", EventRole::atomic_launch},
    {"[AicpuLaunchCCKernel]", EventRole::aicpu_launch},
    {"[AicpuLaunchTfKernel]", EventRole::aicpu_launch},
    {"[LaunchHcomKernel]", EventRole::other_launch},
    {"[StarsTaskLaunchKernel]", EventRole::other_launch},
    {"[LaunchFFTSPlusTask]", EventRole::other_launch},
    {"[LaunchFFTSPlusTaskNoCopy]", EventRole::other_launch},
    {"[ExecuteOpLaunch]", EventRole::other_launch},
});

Phase phase_of(std::string_view event) {
  std::string name = spoken_name(event);
  if (name.starts_with("RT1_")) name.erase(0, 4);
  for (const PhaseRule& rule : rules) {
    for (const auto pattern : std::views::split(rule.patterns, ' ')) {
      if (::fnmatch(std::string(pattern.begin(), pattern.end()).c_str(), name.c_str(), 0) == 0)
        return rule.phase;
    }
  }
  return Phase::other;
}

}  // namespace

std::span<const PhaseRule> phase_rules() { return rules; }

EventTraits traits_of(std::string_view event) {
  return {.phase = phase_of(event), .on_device = event == "[Compute]"};
}

EventRole role_of(std::string_view event) {
  const auto* known = std::ranges::find(roles, event, &std::pair<std::string_view, EventRole>::first);
  return known == roles.end() ? EventRole::none : known->second;
}

}  // namespace ada::ge
