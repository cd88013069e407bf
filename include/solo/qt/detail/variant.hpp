#pragma once

#include <QString>
#include <QVariant>
#include <concepts>
#include <string_view>

namespace solo::detail {

/// Standard text becomes a `QString`, which views and QML can show.
template <class T>
QVariant to_variant(const T& value) {
  if constexpr (std::convertible_to<const T&, std::string_view> && !std::same_as<T, QByteArray>) {
    const std::string_view text = value;
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
  } else {
    return QVariant::fromValue(value);
  }
}

}  // namespace solo::detail
