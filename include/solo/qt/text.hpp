#pragma once

#include <QByteArray>
#include <QDebug>
#include <QString>
#include <QStringView>
#include <concepts>
#include <string>

#include "solo/job/key.hpp"

/// Qt's strings are text keys, equal to a `std::string` of the same UTF-8, and labels for
/// `describe`.
template <class T>
  requires std::same_as<T, QString> || std::same_as<T, QStringView> ||
           std::same_as<T, QLatin1String>
struct solo::KeyText<T> {
  static std::string text(const T& value) { return QAnyStringView(value).toString().toStdString(); }
};

template <>
struct solo::KeyText<QByteArray> {
  static std::string text(const QByteArray& value) { return value.toStdString(); }
};

/// A state, result or key that `QDebug` can print is printed that way.
template <class T>
  requires requires(QDebug debug, const T& value) { debug << value; }
struct solo::detail::ToolkitText<T> {
  static std::string text(const T& value) {
    QString text;
    QDebug(&text).nospace().noquote() << value;
    return text.toStdString();
  }
};
