#include "stages/ge/catalog_builder.hpp"

#include "core/text/hash.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

ge::CatalogBuilder::KeyInfo info_of(ge::CatalogBuilder& builder, ge::Keys& keys, std::string_view key) {
  return builder.info_of(keys, keys.names.add(key, hash_of(key)));
}

}  // namespace

TEST_CASE("a key becomes an op, its owner and an event, and all nameless ops are one") {
  ge::CatalogBuilder builder;
  ge::Keys keys(0);
  const KindId id = info_of(builder, keys, "[Add_in_0] [Tiling]").kind;
  const Catalog& catalog = *builder.catalog();
  const SpanKind kind = catalog.kinds().at(id);
  CHECK(catalog.ops[kind.op] == "[Add_in_0]");
  CHECK(catalog.ops[kind.owner] == "[Add]");
  CHECK(catalog.traits(kind.event).phase == Phase::tiling);

  const KindId nameless = info_of(builder, keys, "[] [Tiling]").kind;
  CHECK(catalog.kinds().at(nameless).op == no_name);
  CHECK(KindId{info_of(builder, keys, "UNKNOWN(-1) [Tiling]").kind} == nameless);
}

TEST_CASE("kinds stay the same when the table of keys is replaced") {
  ge::CatalogBuilder builder;
  ge::Keys first(0);
  ge::Keys later(1);
  CHECK(KindId{info_of(builder, first, "[A] [B]").kind} == 0);
  CHECK(KindId{info_of(builder, later, "[C] [B]").kind} == 1);
  CHECK(KindId{info_of(builder, later, "[A] [B]").kind} == 0);
}

TEST_CASE("each host thread has a track, and the device has one for all") {
  ge::CatalogBuilder builder;
  ge::Keys keys(0);
  const auto host = info_of(builder, keys, "[A] [Tiling]");
  const auto device = info_of(builder, keys, "[A] [Compute]");
  for (TrackId call = 0; call < 200; ++call) CHECK(builder.track_of(host, call % 100) == call % 100);
  CHECK(builder.track_of(device, 5) == 100);
  CHECK(builder.track_of(device, 6) == 100);
  CHECK(builder.catalog()->tracks.at(100).on_device);
  CHECK(builder.catalog()->tracks.at(7).title == "Thread 7");
}

}  // namespace ada::test
