<?xml version="1.0" encoding="UTF-8"?>
<doxygenlayout version="2.0">
  <navindex>
    <tab type="mainpage" visible="yes"/>
    <tab type="pages" visible="yes" title="Manual"/>
    <tab type="topics" visible="yes" title="Reference" intro="Every public name, by layer. All are in the namespace solo. A state error is a thrown StateError, and an argument error an ArgumentError. A last parameter shown as source_location=current() is a std::source_location that takes the caller's line for diagnostics."/>
    <tab type="classindex" visible="yes" title="Index of types"/>
  </navindex>
  <class>
    <includes visible="yes"/>
    <detaileddescription visible="yes" title=" "/>
    <inheritancegraph visible="yes"/>
    <briefdescription visible="no"/>
    <memberdecl>
      <nestedclasses visible="yes" title="Nested types"/>
      <publictypes visible="yes" title="Types"/>
      <publicattributes visible="yes" title="Fields"/>
      <properties visible="yes" title="Properties"/>
      <publicmethods visible="yes" title="Members"/>
      <publicstaticmethods visible="yes" title="Static members"/>
      <signals visible="yes" title="Signals"/>
      <friends visible="yes" title="Non-members"/>
      <protectedtypes visible="yes" title="Types for a derived class"/>
      <protectedmethods visible="yes" title="For a derived class"/>
    </memberdecl>
    <memberdef>
      <enums visible="yes" title="Enumerators"/>
    </memberdef>
  </class>
  <concept>
    <briefdescription visible="no"/>
    <detaileddescription visible="yes" title=" "/>
    <definition visible="yes" title="Definition"/>
  </concept>
  <group>
    <briefdescription visible="no"/>
    <detaileddescription visible="yes" title=" "/>
    <memberdecl>
      <nestedgroups visible="yes" title="Topics"/>
      <classes visible="yes" title="Classes"/>
      <concepts visible="yes" title="Concepts"/>
      <typedefs visible="yes" title="Aliases"/>
      <enums visible="yes" title="Enumerations"/>
      <functions visible="yes" title="Functions"/>
      <variables visible="yes" title="Constants"/>
      <defines visible="yes" title="Macros"/>
    </memberdecl>
    <memberdef>
      <enums visible="yes" title="Enumerators"/>
    </memberdef>
  </group>
</doxygenlayout>
