<?xml version="1.0" encoding="utf-8"?>
<XnaContent xmlns:Generic="System.Collections.Generic">
  <Asset Type="Generic:Dictionary[string,int]">
    <Item><Key>Rope</Key><Value>3</Value></Item>
    <Item><Key>Lamp</Key><Value>12</Value></Item>
  </Asset>
</XnaContent>
