import QtQuick
import Countdown

Window {
    id: window

    property string hint: "Click to start"

    width: 240
    height: 160
    visible: true
    title: "solo"

    Countdown {
        id: countdown
    }
    Text {
        objectName: "display"
        anchors.centerIn: parent
        font.pixelSize: 28
        text: countdown.remaining > 0 ? countdown.remaining : window.hint
    }
    MouseArea {
        anchors.fill: parent
        onClicked: countdown.start(5).then(() => window.hint = "Time is up")
    }
}
