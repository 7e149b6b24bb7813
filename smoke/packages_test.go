package smoke_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cellblock-run/cellblock/smoke"
)

// importing puts imports, and those that app and effect rely on, before a component.
func importing(imports, component string) string {
	return "import React, {useEffect, useRef, useState} from 'react'; " + imports + ";\n" + component
}

func TestEveryPackageRenders(t *testing.T) {
	expect(t, smoke.OK, smoke.Options{Interact: true}, []expectation{
		{name: "dnd-kit", markup: "sortable", source: importing(`import {DndContext, closestCenter} from '@dnd-kit/core'; import {SortableContext, useSortable} from '@dnd-kit/sortable';
			import {CSS} from '@dnd-kit/utilities'; import {restrictToVerticalAxis} from '@dnd-kit/modifiers';
			const Row = () => { const s = useSortable({id: 1}); return <p ref={s.setNodeRef} {...s.listeners} style={{transform: CSS.Transform.toString(s.transform)}}>{s.attributes['aria-roledescription']}</p> }`,
			app("return <DndContext collisionDetection={closestCenter} modifiers={[restrictToVerticalAxis]}><SortableContext items={[1]}><Row /></SortableContext></DndContext>"))},
		{name: "Headless UI", markup: "inside", source: importing("import {Dialog, DialogPanel, Menu, MenuButton, MenuItems, MenuItem, Switch, Transition} from '@headlessui/react'",
			app(`const [open, set] = useState(true); return <><Switch /><Menu><MenuButton>More</MenuButton><MenuItems anchor='bottom' transition><MenuItem><a>One</a></MenuItem></MenuItems></Menu>
				<Transition show={open} appear><Dialog onClose={set}><DialogPanel><button onClick={() => set(false)}>inside</button></DialogPanel></Dialog></Transition></>`))},
		{name: "icons", markup: "6 icons", source: importing(`import {HomeIcon} from '@heroicons/react/24/outline'; import {StarIcon} from '@heroicons/react/20/solid'; import {BellIcon} from '@heroicons/react/24/solid';
			import {GearIcon} from '@radix-ui/react-icons'; import {FaGithub} from 'react-icons/fa'; import * as Fi from 'react-icons/fi'`,
			app(`const [n, set] = useState(); useEffect(() => set(document.querySelectorAll('svg:has(path)').length), []);
				return <><HomeIcon /><StarIcon /><BellIcon /><GearIcon /><FaGithub /><Fi.FiHeart />{n + ' icons'}</>`))},
		{name: "React Three Fiber", markup: "turned", source: importing(`import {Canvas, useFrame} from '@react-three/fiber';
			const Box = ({tell}) => { const mesh = useRef(); useFrame(() => { mesh.current.rotation.x += 1; tell('turned') }); return <mesh ref={mesh}><boxGeometry /><meshBasicMaterial color='red' /></mesh> }`,
			app("const [text, tell] = useState(''); return <>{text}<Canvas><ambientLight /><Box tell={tell} /></Canvas></>"))},
		{name: "OrbitControls", markup: "true", source: importing("import {PerspectiveCamera} from 'three'; import {OrbitControls} from 'three/examples/jsm/controls/OrbitControls.js'",
			effect("const camera = new PerspectiveCamera(), controls = new OrbitControls(camera, ref.current); controls.update(); show(String(controls.enabled))"))},
		{name: "TanStack Table", markup: "Ada", source: importing(`import {flexRender, getCoreRowModel, useReactTable} from '@tanstack/react-table'; const data = [{n: 'Ada'}], columns = [{accessorKey: 'n'}]`,
			app("const [cell] = useReactTable({data, columns, getCoreRowModel: getCoreRowModel()}).getRowModel().rows[0].getVisibleCells(); return flexRender(cell.column.columnDef.cell, cell.getContext())"))},
		{name: "Chart.js", markup: "2 bars", source: importing("import {Chart, registerables} from 'chart.js'; import Auto from 'chart.js/auto'; import {Bar} from 'react-chartjs-2'; Chart.register(...registerables); const data = {labels: ['a', 'b'], datasets: [{data: [1, 2]}]}",
			app("const chart = useRef(), [n, set] = useState(); useEffect(() => set(Auto === Chart && chart.current.getDatasetMeta(0).data.length), []); return <div>{n + ' bars'}<Bar ref={chart} data={data} /></div>"))},
		{name: "dates", markup: "Januar,janeiro,2025", source: importing("import {format} from 'date-fns'; import {de} from 'date-fns/locale'; import pt from 'date-fns/locale/pt-BR'; import dayjs from 'dayjs'",
			app("return [format(0, 'MMMM', {locale: de}), format(0, 'MMMM', {locale: pt}), dayjs().year()].join()"))},
		{name: "small ones", markup: "36,function,true", source: importing(`import {v4} from 'uuid'; import PropTypes from 'prop-types'; import confetti from 'canvas-confetti'; import axios from 'axios';
			import {useInView} from 'react-intersection-observer'; import {useDropzone} from 'react-dropzone'`,
			app(`const {ref, inView} = useInView(), drop = useDropzone(); useEffect(() => { confetti({particleCount: 3}); axios.get('/a').then(() => null.x) }, []);
				return <p ref={ref}><b {...drop.getRootProps()}><input {...drop.getInputProps()} /></b>{[v4().length, typeof PropTypes.string, inView].join()}</p>`))},
		{name: "hot toast", markup: "Saved", source: importing("import toast, {Toaster} from 'react-hot-toast'", app("useEffect(() => { toast.success('Saved', {duration: Infinity}) }, []); return <Toaster />"))},
		{name: "Markdown", markup: "<del>old</del> &amp; new", source: importing("import Markdown from 'react-markdown'; import gfm from 'remark-gfm'", app("return <Markdown remarkPlugins={[gfm]}>{'~~old~~ &amp; new'}</Markdown>"))},
		{name: "Zustand", markup: "7", source: importing("import {create} from 'zustand'; import {persist} from 'zustand/middleware'; const useStore = create(persist(() => ({n: 1}), {name: 's'}))",
			app("useEffect(() => { useStore.setState({n: 7}) }, []); return useStore(s => s.n)"))},
		{name: "Embla", markup: "slide", source: importing("import useEmbla from 'embla-carousel-react'; import Autoplay from 'embla-carousel-autoplay'",
			app("const [ref] = useEmbla({loop: true}, [Autoplay()]); return <div ref={ref}><div><p>slide</p><p>two</p></div></div>"))},
		{name: "Vercel's beacons", markup: "<p>a</p>", source: importing("import {Analytics} from '@vercel/analytics/next'; import {SpeedInsights} from '@vercel/speed-insights/react'",
			app("return <p>a<Analytics /><SpeedInsights /></p>"))},
		{name: "Next", markup: "/,,Open Sans,dark<b>late</b>", source: importing(`import {usePathname, useRouter, useSearchParams} from 'next/navigation'; import {Open_Sans} from 'next/font/google'; import dynamic from 'next/dynamic';
			import Head from 'next/head'; import {ThemeProvider, useTheme} from 'next-themes'; const Late = dynamic(async () => () => <b>late</b>, {ssr: false});
			const Inner = () => [usePathname(), useSearchParams().get('q'), Open_Sans({}).style.fontFamily, useTheme().theme].join()`,
			app("const router = useRouter(); return <ThemeProvider defaultTheme='dark'><Head><title>a</title></Head><Inner /><Late /><button onClick={() => router.push('/b')} /></ThemeProvider>"))},
		{name: "Firebase", markup: "null artifacts/artifact/notes", source: importing(`import {initializeApp} from 'firebase/app'; import {getAuth, onAuthStateChanged, signInAnonymously} from 'firebase/auth';
			import {collection, getFirestore, onSnapshot} from 'firebase/firestore'; const app = initializeApp(JSON.parse(__firebase_config)), notes = collection(getFirestore(app), 'artifacts', __app_id, 'notes')`,
			effect("signInAnonymously(getAuth(app)); onSnapshot(notes, () => null.x); return onAuthStateChanged(getAuth(app), user => show(user + ' ' + notes.path))"))},
		{name: "imported for later", markup: "idle", source: importing("import jsPDF from 'jspdf'; import * as mammoth from 'mammoth'", app("return <p onDrop={() => new jsPDF(mammoth)}>idle</p>"))},
	})
}

func TestWhatAPackageLacks(t *testing.T) {
	expect(t, smoke.Failed, smoke.Options{}, []expectation{
		{name: "icon", source: importing("import {FaGithb} from 'react-icons/fa'", app("return <FaGithb />")), message: `"FaGithub"`},
		{name: "hero icon", source: importing("import {SearchIcon} from '@heroicons/react/24/outline'", app("return <SearchIcon />")), message: "SearchIcon"},
		{name: "provider", source: importing("import {Sidebar} from '@/components/ui/sidebar'", app("return <Sidebar />")), message: "SidebarProvider"},
	})
	expect(t, smoke.Inconclusive, smoke.Options{}, []expectation{
		{name: "older export", source: importing("import create from 'zustand'", app("return create.name")), message: "zustand"},
		{name: "part of Firebase", source: importing("import {GeoPoint} from 'firebase/firestore'", app("return GeoPoint.name")), message: "GeoPoint"},
		{name: "member of Firebase", source: importing("import {getAuth} from 'firebase/auth'", effect("getAuth().useDeviceLanguage()")), message: "Firebase lacks"},
		{name: "route parameter", source: importing("import {useParams} from 'next/navigation'", app("return useParams().slug.trim()")), message: "the route lacks"},
		{name: "used", source: importing("import {Document} from 'docx'", effect("try { new Document() } catch {}")), message: "docx"},
		{name: "used dynamically", source: effect("import('docx').then(m => new m.Document())"), message: "docx"},
		{name: "redirect", source: importing("import {redirect} from 'next/navigation'", app("redirect('/in')")), message: "redirect"},
	})
}

func TestMoreWidgetsRender(t *testing.T) {
	source, err := os.ReadFile("testdata/more-widgets.tsx")
	if err != nil {
		t.Fatal(err)
	}
	v := check(t, string(source), smoke.Options{Time: patient, Markup: true, Interact: true})
	if v.Status != smoke.OK || len(v.Warnings) > 0 {
		t.Fatalf("%s: %s\n%q", v.Status, v.Message, v.Warnings)
	}
	for _, mark := range append(regexp.MustCompile(`\[[a-z]+\]`).FindAllString(string(source), -1), ">§<") {
		if !strings.Contains(v.Markup, mark) {
			t.Errorf("the page lacks %s", mark)
		}
	}
}
