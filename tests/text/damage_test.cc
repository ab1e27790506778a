// Cut or damaged archives, judged by each form's own tool.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <optional>

#include "support/files.h"
#include "wordshard/base/error.h"
#include "wordshard/base/random.h"
#include "wordshard/text/decoder.h"
#include "wordshard/text/ordered_work.h"

namespace wordshard {
namespace {

struct Form {
  const char* name;
  const char* pack;             // Makes standard output of the files in "text".
  const char* check;            // Takes a file's name.
  std::size_t header_step = 0;  // Headers stand at multiples of this; else at each signature.
};

void PrintTo(const Form& form, std::ostream* stream) { *stream << form.name; }

// Nothing if it is refused. Replacing bad bytes must not hide damage.
std::optional<std::string> TextOf(const std::string& path, WorkerPool* pool = nullptr) {
  try {
    std::string text;
    Decoder decoder({.bad_bytes = Decoding::BadBytes::kReplace}, "");
    for (ByteSource source(path, pool); source.NextMember();) {
      decoder.Decode(source.member(), [&](std::string_view piece) { text += piece; });
    }
    return text;
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr(path));
    return std::nullopt;
  }
}

class Damage : public testing::TestWithParam<Form> {};

TEST_P(Damage, ThatTheFormsOwnToolCanTellLosesNoText) {
  const Form form = GetParam();
  const TemporaryFolder folder;
  const auto succeeds = [&](const std::string& command) {
    return std::system(fmt::format("cd '{}' && {}", folder.path(), command).c_str()) == 0;
  };
  Rng rng({StableHash(form.name)});
  std::string text;
  for (const std::string& name : {std::string("a"), std::string(120, 'n'), std::string("z")}) {
    std::string part;
    for (int line = 0; line < 90; ++line) part += fmt::format("w{} {}\n", rng.Below(999), line);
    folder.Write("text/" + name, part);
    text += part;
  }
  ASSERT_TRUE(
      succeeds(fmt::format("touch -d 2020-01-01 text/* && ({}) > {}", form.pack, form.name)));
  const std::string whole = ReadWholeFile(folder / form.name);
  ASSERT_EQ(TextOf(folder / form.name), text);

  std::vector<std::size_t> headers;
  for (std::size_t at = 0; at < whole.size(); at += std::max<std::size_t>(1, form.header_step)) {
    if (form.header_step > 0 || whole.compare(at, 2, whole, 0, 2) == 0) headers.push_back(at);
  }
  WorkerPool pool(3);
  ASSERT_EQ(TextOf(folder / form.name, &pool), text);
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    // Readers go wrong at headers, so half of the places are just after the start of one.
    const std::size_t near =
        headers[rng.Below(std::uint32_t(headers.size()))] + rng.Below(1U << rng.Below(7));
    const std::size_t place =
        trial % 4 < 2 ? std::min(near, whole.size() - 1) : rng.Below(std::uint32_t(whole.size()));
    std::string bytes = whole;
    bytes[place] = static_cast<char>(bytes[place] ^ (1 + rng.Below(255)));
    if (trial % 2 == 0) bytes.resize(place);
    const std::optional<std::string> read = TextOf(folder.Write(form.name, bytes));
    const std::optional<std::string> side_by_side = TextOf(folder / form.name, &pool);
    EXPECT_TRUE(side_by_side == read || side_by_side == text) << place;
    refused += read ? 0 : 1;
    if (!read || read == text) continue;
    // bzip2 only speaks of trailing garbage.
    EXPECT_TRUE(
        succeeds(fmt::format("{} {} > said 2>&1 && ! grep -q garbage said", form.check, form.name)))
        << (trial % 2 == 0 ? "cut at " : "changed at ") << place << "; read " << read->size();
  }
  EXPECT_GT(refused, 200);
}

INSTANTIATE_TEST_SUITE_P(
    Archives, Damage,
    testing::Values(Form{"a.gz", "gzip -nc text/*", "gzip -t"},
                    Form{"a.bz2", "bzip2 -c text/*", "bzip2 -t"},
                    Form{"a.xz", "xz -0c text/*", "xz -t"},
                    Form{"blocks.xz", "xz -0c -T2 --block-size=300 text/*", "xz -t"},
                    Form{"a.zst", "zstd -c text/*", "zstd -t"},
                    Form{"a.lz4", "lz4 -mc text/*", "lz4 -t"},
                    Form{"gnu.tar", "tar -b1 --format=gnu -c text/*", "tar -tf", 512},
                    Form{"pax.tar", "tar -b1 --format=pax -c text/*", "tar -tf", 512},
                    Form{"a.tar.gz", "tar -c text/* | gzip -n", "gzip -t"},
                    Form{"a.zip", "zip -qX b.zip text/* && cat b.zip", "unzip -t"},
                    Form{"stored.zip", "zip -qX0 b.zip text/* && cat b.zip", "unzip -t"},
                    Form{"piped.zip", "zip -qX - text/* | cat", "unzip -t"}));

}  // namespace
}  // namespace wordshard
