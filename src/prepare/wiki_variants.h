// The markup with which Chinese, Serbian and other wikis give a text for each script or region.
#pragma once

#include <string>
#include <string_view>

namespace wordshard {

// Each "-{zh-hans:软件;zh-hant:軟體}-" gives its simplified Chinese text, or else its first.
[[nodiscard]] std::string WithOneVariant(std::string_view text);

}  // namespace wordshard
