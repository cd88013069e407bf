import QtQuick
import QtQuick.Controls.Basic

// A message that takes no room while it is empty.
Label {
    visible: text !== ""
    padding: 12
    color: "#82071e"
    textFormat: Text.PlainText
    wrapMode: Text.Wrap

    background: Rectangle {
        color: "#ffebe9"
    }
}
