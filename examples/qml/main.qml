import QtQuick

Window {
    required property QtObject countdown

    width: 240
    height: 160
    visible: true
    title: "solo"

    Text {
        objectName: "display"
        anchors.centerIn: parent
        font.pixelSize: 28
        text: countdown.remaining > 0 ? countdown.remaining : "Click to start"
    }
    MouseArea {
        anchors.fill: parent
        onClicked: countdown.start(5)
    }
}
