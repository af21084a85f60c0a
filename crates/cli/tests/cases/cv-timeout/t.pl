:- modeh(1, ok(+t)).
:- modeb(1, small(+t)).
:- modeb(1, slow(+t)).
small(a). small(b). small(c). small(d).
slow(X) :- integer(X), between(1, 1000000, N), N < 0.
pos(ok(a)). pos(ok(b)). pos(ok(c)). pos(ok(d)). neg(ok(e)). neg(ok(f)). neg(ok(g)).
pos(ok(0)). pos(ok(1)). pos(ok(2)). pos(ok(3)). pos(ok(4)). pos(ok(5)). pos(ok(6)). pos(ok(7)).
pos(ok(8)). pos(ok(9)). pos(ok(10)). pos(ok(11)). pos(ok(12)). pos(ok(13)). pos(ok(14)). pos(ok(15)).
pos(ok(16)). pos(ok(17)). pos(ok(18)). pos(ok(19)). pos(ok(20)). pos(ok(21)). pos(ok(22)). pos(ok(23)).
pos(ok(24)). pos(ok(25)). pos(ok(26)). pos(ok(27)). pos(ok(28)). pos(ok(29)). pos(ok(30)). pos(ok(31)).
pos(ok(32)). pos(ok(33)). pos(ok(34)). pos(ok(35)). pos(ok(36)). pos(ok(37)). pos(ok(38)). pos(ok(39)).
pos(ok(40)). pos(ok(41)). pos(ok(42)). pos(ok(43)). pos(ok(44)). pos(ok(45)). pos(ok(46)). pos(ok(47)).
pos(ok(48)). pos(ok(49)). pos(ok(50)). pos(ok(51)). pos(ok(52)). pos(ok(53)). pos(ok(54)). pos(ok(55)).
pos(ok(56)). pos(ok(57)). pos(ok(58)). pos(ok(59)). pos(ok(60)). pos(ok(61)). pos(ok(62)). pos(ok(63)).
pos(ok(64)). pos(ok(65)). pos(ok(66)). pos(ok(67)). pos(ok(68)). pos(ok(69)). pos(ok(70)). pos(ok(71)).
pos(ok(72)). pos(ok(73)). pos(ok(74)). pos(ok(75)). pos(ok(76)). pos(ok(77)). pos(ok(78)). pos(ok(79)).
pos(ok(80)). pos(ok(81)). pos(ok(82)). pos(ok(83)). pos(ok(84)). pos(ok(85)). pos(ok(86)). pos(ok(87)).
pos(ok(88)). pos(ok(89)). pos(ok(90)). pos(ok(91)). pos(ok(92)). pos(ok(93)). pos(ok(94)). pos(ok(95)).
pos(ok(96)). pos(ok(97)). pos(ok(98)). pos(ok(99)). pos(ok(100)). pos(ok(101)). pos(ok(102)). pos(ok(103)).
pos(ok(104)). pos(ok(105)). pos(ok(106)). pos(ok(107)). pos(ok(108)). pos(ok(109)). pos(ok(110)). pos(ok(111)).
pos(ok(112)). pos(ok(113)). pos(ok(114)). pos(ok(115)). pos(ok(116)). pos(ok(117)). pos(ok(118)). pos(ok(119)).
pos(ok(120)). pos(ok(121)). pos(ok(122)). pos(ok(123)). pos(ok(124)). pos(ok(125)). pos(ok(126)). pos(ok(127)).
pos(ok(128)). pos(ok(129)). pos(ok(130)). pos(ok(131)). pos(ok(132)). pos(ok(133)). pos(ok(134)). pos(ok(135)).
pos(ok(136)). pos(ok(137)). pos(ok(138)). pos(ok(139)). pos(ok(140)). pos(ok(141)). pos(ok(142)). pos(ok(143)).
pos(ok(144)). pos(ok(145)). pos(ok(146)). pos(ok(147)). pos(ok(148)). pos(ok(149)). pos(ok(150)). pos(ok(151)).
pos(ok(152)). pos(ok(153)). pos(ok(154)). pos(ok(155)). pos(ok(156)). pos(ok(157)). pos(ok(158)). pos(ok(159)).
pos(ok(160)). pos(ok(161)). pos(ok(162)). pos(ok(163)). pos(ok(164)). pos(ok(165)). pos(ok(166)). pos(ok(167)).
pos(ok(168)). pos(ok(169)). pos(ok(170)). pos(ok(171)). pos(ok(172)). pos(ok(173)). pos(ok(174)). pos(ok(175)).
pos(ok(176)). pos(ok(177)). pos(ok(178)). pos(ok(179)). pos(ok(180)). pos(ok(181)). pos(ok(182)). pos(ok(183)).
pos(ok(184)). pos(ok(185)). pos(ok(186)). pos(ok(187)). pos(ok(188)). pos(ok(189)). pos(ok(190)). pos(ok(191)).
pos(ok(192)). pos(ok(193)). pos(ok(194)). pos(ok(195)). pos(ok(196)). pos(ok(197)). pos(ok(198)). pos(ok(199)).
pos(ok(200)). pos(ok(201)). pos(ok(202)). pos(ok(203)). pos(ok(204)). pos(ok(205)). pos(ok(206)). pos(ok(207)).
pos(ok(208)). pos(ok(209)). pos(ok(210)). pos(ok(211)). pos(ok(212)). pos(ok(213)). pos(ok(214)). pos(ok(215)).
pos(ok(216)). pos(ok(217)). pos(ok(218)). pos(ok(219)). pos(ok(220)). pos(ok(221)). pos(ok(222)). pos(ok(223)).
pos(ok(224)). pos(ok(225)). pos(ok(226)). pos(ok(227)). pos(ok(228)). pos(ok(229)). pos(ok(230)). pos(ok(231)).
pos(ok(232)). pos(ok(233)). pos(ok(234)). pos(ok(235)). pos(ok(236)). pos(ok(237)). pos(ok(238)). pos(ok(239)).
pos(ok(240)). pos(ok(241)). pos(ok(242)). pos(ok(243)). pos(ok(244)). pos(ok(245)). pos(ok(246)). pos(ok(247)).
pos(ok(248)). pos(ok(249)). pos(ok(250)). pos(ok(251)). pos(ok(252)). pos(ok(253)). pos(ok(254)). pos(ok(255)).
pos(ok(256)). pos(ok(257)). pos(ok(258)). pos(ok(259)). pos(ok(260)). pos(ok(261)). pos(ok(262)). pos(ok(263)).
pos(ok(264)). pos(ok(265)). pos(ok(266)). pos(ok(267)). pos(ok(268)). pos(ok(269)). pos(ok(270)). pos(ok(271)).
pos(ok(272)). pos(ok(273)). pos(ok(274)). pos(ok(275)). pos(ok(276)). pos(ok(277)). pos(ok(278)). pos(ok(279)).
pos(ok(280)). pos(ok(281)). pos(ok(282)). pos(ok(283)). pos(ok(284)). pos(ok(285)). pos(ok(286)). pos(ok(287)).
pos(ok(288)). pos(ok(289)). pos(ok(290)). pos(ok(291)). pos(ok(292)). pos(ok(293)). pos(ok(294)). pos(ok(295)).
pos(ok(296)). pos(ok(297)). pos(ok(298)). pos(ok(299)). pos(ok(300)). pos(ok(301)). pos(ok(302)). pos(ok(303)).
pos(ok(304)). pos(ok(305)). pos(ok(306)). pos(ok(307)). pos(ok(308)). pos(ok(309)). pos(ok(310)). pos(ok(311)).
pos(ok(312)). pos(ok(313)). pos(ok(314)). pos(ok(315)). pos(ok(316)). pos(ok(317)). pos(ok(318)). pos(ok(319)).
pos(ok(320)). pos(ok(321)). pos(ok(322)). pos(ok(323)). pos(ok(324)). pos(ok(325)). pos(ok(326)). pos(ok(327)).
pos(ok(328)). pos(ok(329)). pos(ok(330)). pos(ok(331)). pos(ok(332)). pos(ok(333)). pos(ok(334)). pos(ok(335)).
pos(ok(336)). pos(ok(337)). pos(ok(338)). pos(ok(339)). pos(ok(340)). pos(ok(341)). pos(ok(342)). pos(ok(343)).
pos(ok(344)). pos(ok(345)). pos(ok(346)). pos(ok(347)). pos(ok(348)). pos(ok(349)). pos(ok(350)). pos(ok(351)).
pos(ok(352)). pos(ok(353)). pos(ok(354)). pos(ok(355)). pos(ok(356)). pos(ok(357)). pos(ok(358)). pos(ok(359)).
pos(ok(360)). pos(ok(361)). pos(ok(362)). pos(ok(363)). pos(ok(364)). pos(ok(365)). pos(ok(366)). pos(ok(367)).
pos(ok(368)). pos(ok(369)). pos(ok(370)). pos(ok(371)). pos(ok(372)). pos(ok(373)). pos(ok(374)). pos(ok(375)).
pos(ok(376)). pos(ok(377)). pos(ok(378)). pos(ok(379)). pos(ok(380)). pos(ok(381)). pos(ok(382)). pos(ok(383)).
pos(ok(384)). pos(ok(385)). pos(ok(386)). pos(ok(387)). pos(ok(388)). pos(ok(389)). pos(ok(390)). pos(ok(391)).
pos(ok(392)). pos(ok(393)). pos(ok(394)). pos(ok(395)). pos(ok(396)). pos(ok(397)). pos(ok(398)). pos(ok(399)).
